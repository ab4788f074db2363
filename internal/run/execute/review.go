package execute

import (
	"fmt"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value"
)

// Reviewer follows the changes of a run, to save them as a plan or to hold the run to one. It is used by many hosts at a time.
type Reviewer interface {
	// Allow is asked before each change is made. An error keeps it from being made, and fails the task.
	Allow(step *playbook.Step, host string, change Change) error
	// Ended tells how a step has ended on a host, with the changes that it has made or would make.
	Ended(step *playbook.Step, e event.Event, changes []Change)
}

// Change is what one call of a module is about to do. Its texts hold secrets.
type Change struct {
	// Subjects names the files and objects that it changes, as far as the module tells.
	Subjects []string
	// Before and After are equal for two changes that find the same, and that leave the same.
	Before, After string
	// Unpredictable says that the module cannot tell what it will change, or that it runs in a check too.
	Unpredictable bool
}

// review tells the reviewer, if there is one, of a plan. One that only waits is no change.
func (a *attempt) review(plan module.Plan) error {
	j := a.job
	if j.executor.Reviewer == nil || !plan.Changed && len(plan.Files) == 0 && plan.Rehearse != nil {
		return nil
	}
	change := Change{
		Before: fmt.Sprintf("%q %q", a.delegate.Host.Name, j.cluster), After: value.Object(a.call.Args).JSON(),
		Unpredictable: plan.Unpredictable || j.executor.Check && !a.check,
	}
	for _, file := range plan.Files {
		change.Subjects = append(change.Subjects, file.Path)
		change.After += fmt.Sprintf("%v %q %q %q %o %q %q", file.Op, file.Path, file.SHA256, file.Source, file.Mode, file.Owner, file.Group)
	}
	for _, diff := range plan.Diffs {
		change.Subjects = append(change.Subjects, diff.Name)
		change.Before += fmt.Sprintf("%q %q", diff.Name, diff.Before)
		change.After += fmt.Sprintf("%q %q", diff.Name, diff.After)
	}
	j.changes = append(j.changes, change)
	if a.check {
		return nil
	}
	return j.executor.Reviewer.Allow(j.Step, j.Host.Name, change)
}
