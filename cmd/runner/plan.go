package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/runner/runner/cmd/runner/internal/savedplan"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/source"
)

// execute runs a playbook: plainly, to save a plan, or held to one.
func (f *flags) execute(ctx context.Context, playbook string, emit func(event.Event)) (*event.Recap, error) {
	switch {
	case f.planOut != "" && !f.Check:
		return nil, errors.New("--plan-out needs --check")
	case f.plan != "" && f.Check:
		return nil, errors.New("--plan applies a plan, so it does not go with --check")
	case f.planOut != "":
		return f.savePlan(ctx, playbook, emit)
	case f.plan != "":
		return f.applyPlan(ctx, playbook, emit)
	}
	f.OnlyWhatRuns = true
	p, err := f.load(ctx, playbook)
	if err != nil {
		return nil, err
	}
	return p.Run(ctx, emit)
}

func (f *flags) savePlan(ctx context.Context, playbook string, emit func(event.Event)) (*event.Recap, error) {
	if err := source.CheckWritable(f.planOut); err != nil {
		return nil, err
	}
	plan, recap, err := savedplan.Make(ctx, f.loader(ctx, playbook), emit)
	if err != nil {
		return nil, err
	}
	if plan == nil {
		fmt.Fprintf(os.Stderr, "The check did not end well, so %s was not written.\n", f.planOut)
		return recap, nil
	}
	return recap, plan.Save(f.planOut)
}

func (f *flags) applyPlan(ctx context.Context, playbook string, emit func(event.Event)) (*event.Recap, error) {
	plan, err := savedplan.Read(f.plan)
	if err != nil {
		return nil, err
	}
	return plan.Apply(ctx, f.loader(ctx, playbook), emit)
}

func (f *flags) loader(ctx context.Context, playbook string) savedplan.Loader {
	return func(check bool) (*project.Project, error) {
		f.Check = check
		return f.load(ctx, playbook)
	}
}
