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
)

// Loader loads the project afresh, for a check or for the real run.
type Loader func(check bool) (*project.Project, error)

// Apply runs a project, held to the plan. An error means that nothing was changed.
//
// It first compares the inputs, and then makes the check again and compares that, so that a plan which no longer fits
// is refused whole. What changes on a host after that is caught step by step.
func (f *File) Apply(ctx context.Context, load Loader, emit func(event.Event)) (*event.Recap, error) {
	p, err := load(false)
	if err != nil {
		return nil, err
	} else if err := p.Validate(ctx); err != nil {
		return nil, err
	} else if err := refusal(f.differingInputs(p)); err != nil {
		return nil, err
	}
	now, err := f.checkAgain(ctx, load)
	if err != nil {
		return nil, err
	}
	reasons, otherResults := f.differingSteps(now)
	if len(reasons) == 0 && len(otherResults) > 0 {
		// What comes out otherwise each time, as a random password does, could never be applied as it was planned.
		if now, err = f.checkAgain(ctx, load); err != nil {
			return nil, err
		}
		otherResults = steady(otherResults, now)
	}
	for _, step := range otherResults {
		reasons = append(reasons, step.String()+" would now make another change than the plan shows")
	}
	if err := refusal(reasons); err != nil {
		return nil, err
	}
	p.Review(&guard{file: f, numbers: p.StepNumbers(), steps: f.byStep()})
	return p.Run(ctx, emit)
}

func refusal(reasons []string) error {
	const most = 20
	if len(reasons) == 0 {
		return nil
	} else if len(reasons) > most {
		reasons = append(reasons[:most], fmt.Sprintf("and %d more", len(reasons)-most))
	}
	return fmt.Errorf("the plan no longer fits, so nothing was changed. Make and review a new one.\n\n  %s", strings.Join(reasons, "\n  "))
}

func (f *File) differingInputs(p *project.Project) (reasons []string) {
	if f.digest(p.Settings()) != f.Settings {
		reasons = append(reasons, "the playbook, the hosts, or a flag such as -e, --limit, --tags or --prune is another")
	}
	for _, name := range p.FilesRead() {
		if f.Inputs[name] == "" {
			reasons = append(reasons, name+" is new")
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Inputs)) {
		if f.digest(p.FileSum(name)) != f.Inputs[name] {
			reasons = append(reasons, name+" has changed, or is gone")
		}
	}
	return reasons
}

func (f *File) checkAgain(ctx context.Context, load Loader) (*File, error) {
	p, err := load(true)
	if err != nil {
		return nil, err
	}
	var failures []string
	now, _, err := record(ctx, p, f.Salt, func(e event.Event) {
		if e.Status == event.Failed && !e.Rescued || e.Status == event.Unreachable {
			failures = append(failures, fmt.Sprintf("%s fails in a check: %s", Step{Role: e.Role, Task: e.Task, Host: e.Host}, e.Msg))
		}
	})
	return now, errors.Join(err, ctx.Err(), refusal(failures))
}

// differingSteps compares a fresh check with the plan. A step that has nothing left to do is no difference.
// otherResults holds the steps that find what they found then, but would leave something else.
func (f *File) differingSteps(now *File) (reasons []string, otherResults []Step) {
	planned := f.byStep()
	for _, step := range now.Steps {
		then, listed := planned[step.key()]
		switch {
		case !listed:
			reasons = append(reasons, step.String()+" would change something, and is not in the plan")
		case then.Unpredictable && (then.After == "" || step.After == ""):
		case step.Unpredictable && !then.Unpredictable:
			reasons = append(reasons, step.String()+" can no longer be predicted")
		case step.Before != then.Before:
			reasons = append(reasons, step.String()+" finds another state, or another cluster, than when the plan was made")
		case step.After != then.After:
			otherResults = append(otherResults, step)
		}
	}
	return reasons, otherResults
}

// steady keeps the steps that another check has found to leave the same again.
func steady(steps []Step, again *File) []Step {
	second := again.byStep()
	return slices.DeleteFunc(steps, func(step Step) bool { return second[step.key()].After != step.After })
}

// guard is the reviewer of a run that is held to a plan.
type guard struct {
	file    *File
	numbers map[*playbook.Step]int
	steps   map[stepKey]Step
}

func (*guard) Ended(*playbook.Step, event.Event, []execute.Change) {}

func (g *guard) Allow(s *playbook.Step, host string, change execute.Change) error {
	planned, listed := g.steps[stepKey{g.numbers[s], host}]
	for around := s.Parent; around != nil && !planned.Unpredictable; around = around.Parent {
		planned.Unpredictable = g.steps[stepKey{g.numbers[around], host}].WithSteps
	}
	if planned.Unpredictable {
		return nil
	} else if !listed || change.Unpredictable {
		return errors.New("the plan does not list this change, so it was not made")
	}
	for _, subject := range change.Subjects {
		if _, found := slices.BinarySearch(planned.Subjects, g.file.digest(subject)); !found {
			return fmt.Errorf("the plan lists no change to %s, so this task has changed nothing", subject)
		}
	}
	return nil
}
