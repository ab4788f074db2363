package savedplan

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/source"
)

// The ways in which a step of a fresh check differs from the plan.
const (
	notListed           = "would change something, and is not in the plan"
	noLongerPredictable = "can no longer be predicted"
	otherState          = "finds another state, or another host or cluster, than when the plan was made"
	otherChange         = "would now make another change than the plan shows"
)

// Apply runs a project, held to the plan. An error means that nothing was changed.
//
// It first compares the inputs, and then makes the check again and compares that, so that a plan which no longer fits
// is refused whole. What changes after that is caught step by step.
func (f *File) Apply(ctx context.Context, load Loader, emit func(event.Event)) (*event.Recap, error) {
	p, err := load(false)
	if err != nil {
		return nil, err
	}
	if err := p.Validate(ctx); err != nil {
		return nil, err
	}
	if err := refusal(f.differingInputs(p)); err != nil {
		return nil, err
	}
	now, checkedProject, failures, err := checkQuietly(ctx, load)
	if err != nil {
		return nil, err
	}
	if err := refusal(slices.Concat(failures, f.differingSteps(now), f.differingVariables(checkedProject))); err != nil {
		return nil, err
	}
	steps := f.Steps
	if f.Version == 1 {
		steps = f.upgraded(now)
	}
	p.Review(&guard{salt: f.Salt, numbers: p.StepNumbers(), steps: byKey(steps)})
	return p.Run(ctx, emit)
}

func refusal(reasons []string) error {
	const most = 20
	if len(reasons) == 0 {
		return nil
	}
	if len(reasons) > most {
		reasons = append(reasons[:most], fmt.Sprintf("and %d more", len(reasons)-most))
	}
	return fmt.Errorf("the plan no longer fits, so nothing was changed. Make and review a new one.\n\n  %s", strings.Join(reasons, "\n  "))
}

func (f *File) differingInputs(p *project.Project) (reasons []string) {
	if f.Salt.digest(p.Settings()) != f.Settings {
		reasons = append(reasons, "the playbook, the hosts, or a flag such as -e, --limit, --tags or --prune is another")
	}
	files := p.FilesRead()
	if f.Version > 1 {
		files = slices.Compact(slices.Sorted(slices.Values(append(files, p.CodeFiles()...))))
	}
	for _, name := range files {
		if f.Inputs[name] == "" && f.binds(name) {
			reasons = append(reasons, name+" is new")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Inputs)) {
		if f.Salt.digest(p.FileSum(name)) != f.Inputs[name] && f.binds(name) {
			reasons = append(reasons, name+" has changed, or is gone")
		}
	}
	return reasons
}

// binds is false for the built-in files in a plan of version 1. Another release has made that, so only its steps can be compared.
func (f *File) binds(file string) bool { return f.Version > 1 || !source.IsBuiltin(file) }

func (f *File) differingVariables(p *project.Project) (reasons []string) {
	if f.Variables == nil {
		return nil
	}
	now := f.variablesOf(p)
	all := maps.Clone(now)
	maps.Copy(all, f.Variables)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if now[name] != f.Variables[name] {
			reasons = append(reasons, name+" has changed")
		}
	}
	return reasons
}

// differingSteps compares a fresh check with the plan. A step that has nothing left to do is no difference.
func (f *File) differingSteps(now *check) (reasons []string) {
	planned := byKey(f.Steps)
	for _, step := range now.inOrder() {
		if reason := f.differingStep(planned, step); reason != "" {
			reasons = append(reasons, step.String()+" "+reason)
		}
	}
	return reasons
}

func (f *File) differingStep(planned map[stepKey]Step, now *checked) string {
	key := now.key()
	if f.Version == 1 && key.place != "" {
		key = stepKey{host: key.host} // version 1 has no number for a step that only the run reads
	}
	then, listed := planned[key]
	switch {
	case !listed:
		return notListed
	case f.Version == 1:
		return f.Salt.differingFromVersion1(then, now)
	case then.Unbound:
		return ""
	case now.Unbound && !then.Unpredictable:
		return noLongerPredictable
	}
	for _, change := range now.changes {
		if reason := f.Salt.differingChange(then.Changes, spell(change)); reason != "" {
			return reason
		}
	}
	return ""
}

// differingChange is "" if one of the planned changes is the same as that of a fresh check.
func (s salt) differingChange(planned []Change, now spelling) string {
	reason := otherState
	for _, then := range planned {
		if !s.matches(then.Before, now.before) {
			continue
		}
		if now.unpredictable && !then.Unpredictable {
			reason = noLongerPredictable
			continue
		}
		if s.matches(then.Call, now.call) && s.matches(then.After, now.after) && s.unplanned(then, now) == "" {
			return ""
		}
		reason = otherChange
	}
	return reason
}

// guard is the reviewer of a run that is held to a plan.
type guard struct {
	salt    salt
	numbers numbers
	steps   map[stepKey]Step
}

func (*guard) Ended(*playbook.Step, event.Event, []execute.Change) {}

func (g *guard) Allow(s *playbook.Step, host string, change execute.Change) error {
	if g.isUnbound(s, host) {
		return nil
	}
	planned := g.steps[g.numbers.key(s, host)]
	err := errors.New("the plan does not list this change, so it was not made")
	now := spell(change)
	for _, then := range planned.Changes {
		if now.unpredictable && !then.Unpredictable || !g.salt.matches(then.Call, now.call) {
			continue
		}
		unplanned := g.salt.unplanned(then, now)
		if unplanned == "" {
			return nil
		}
		err = fmt.Errorf("the plan lists %s, so this task has changed nothing", unplanned)
	}
	return err
}

func (g *guard) Predicts(s *playbook.Step, host string) bool {
	return !g.isUnbound(s, host) && !g.steps[g.numbers.key(s, host)].Unpredictable
}

func (g *guard) isUnbound(s *playbook.Step, host string) bool {
	for around := s.Parent; around != nil; around = around.Parent {
		if g.steps[g.numbers.key(around, host)].WithSteps {
			return true
		}
	}
	return g.steps[g.numbers.key(s, host)].Unbound
}
