package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Validate walks the playbook with no connection. The error is a *Refusal with every mistake found.
func (r *Runner) Validate(ctx context.Context) error {
	if r.preview != nil {
		return nil
	} else if r.book == nil {
		return &Refusal{"Error: No playbook was named\n"}
	}
	run := r.newRun(nil)
	w := &walk{
		preview: inspect.Preview{Images: map[string]string{}}, unsure: map[doorKey]bool{}, notified: map[doorKey]bool{},
		validated: map[*member]bool{}, shapes: map[string]bool{}, defined: sync.OnceValue(r.definedNames),
	}
	run.walk = w
	run.plays(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	for _, p := range w.noHosts {
		p.Warning = w.anyHosts
	}
	problems := slices.Concat(w.problems, w.noHosts, run.inventory.Load().CheckGroupVars(w.groupsPending), r.unknownTags())
	if r.shard.count > 0 && w.shardBlock != nil {
		problems = append(problems, w.shardBlock)
	}
	for _, keeper := range run.keepers() {
		for _, warning := range keeper.Review() {
			problems = append(problems, source.Warnf(hcl.Range{}, warning, ""))
		}
	}
	if err := r.refuse(problems); err != nil {
		return err
	}
	r.preview = &w.preview
	return nil
}

func (r *Runner) definedNames() map[string]bool {
	names := maps.Clone(r.book.Defined)
	names["ansible_failed_task"] = true
	names["ansible_failed_result"] = true
	r.inventory.EachLayer(func(layer value.Vars) {
		for name := range layer {
			names[name] = true
		}
	})
	return names
}

func (r *Runner) unknownTags() (problems source.Problems) {
	known := []string{"all", "always", "never", "tagged", "untagged"}
	for _, play := range r.book.Plays {
		play.Walk(func(s *playbook.Step) {
			if len(r.options.Tags)+len(r.options.SkipTags) > 0 {
				known = append(known, s.Tags...)
			}
		})
	}
	for _, tag := range slices.Concat(r.options.Tags, r.options.SkipTags) {
		if !slices.Contains(known, tag) {
			problems = append(problems,
				source.Warnf(hcl.Range{}, fmt.Sprintf("No step has the tag %q", tag), "%s", source.Suggest(tag, known)))
		}
	}
	return problems
}
