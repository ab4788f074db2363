package execute

import (
	"cmp"
	"errors"
	"io/fs"
	"sync/atomic"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/task"
)

// checkState is what a check knows of the things that it has left undone.
type checkState struct {
	// controlMachineUnsure says that it has left out something on the control machine, which any task may depend on.
	controlMachineUnsure atomic.Bool
}

// simulate stands in for act in check mode. Later tasks see the files as they would have become.
func (a *attempt) simulate(plan module.Plan) task.Outcome {
	var err error
	if a.session.CheckRun {
		err = a.session.Simulate(a.ctx, plan.Files...)
		a.simulateOnControlMachine(plan.Files)
	}
	if plan.InCheckMode != nil {
		errAction := plan.InCheckMode(a.ctx)
		err = cmp.Or(err, errAction)
	} else if plan.Act != nil && (plan.Changed || !plan.Unpredictable) {
		a.markUnsure()
	}
	switch {
	case err != nil:
		return a.failure(err)
	case !plan.Unpredictable:
		return task.Outcome{Result: plan.Result}
	case a.job.executor.Check || !a.job.Step.Dialect.Results.CheckModeSkips:
		return task.CannotPredict("only running it would tell")
	}
	// The run is real, so what follows must not take this result for one that is yet to come.
	o := task.Outcome{Result: plan.Result, Skipped: true}
	o.Changed, o.Msg = false, "Command would have run if not in check mode"
	return o
}

// markUnsure follows an action that check mode has left out, and whose effects it cannot foresee.
func (a *attempt) markUnsure() {
	a.session.MarkUnsure()
	step := a.job.Step
	if a.session.IsLocal() || step.Task != nil && step.Module.WritesHere {
		a.job.executor.check.controlMachineUnsure.Store(true)
	}
}

// simulateOnControlMachine keeps a later template or manifest from being predicted from the file that an earlier run has left.
func (a *attempt) simulateOnControlMachine(changes []module.FileChange) {
	for _, change := range changes {
		if !a.session.IsLocal() || change.Op != transport.Write {
			continue
		}
		var content []byte
		if change.Open == nil && change.Source == "" {
			content = append([]byte{}, change.Content...)
		}
		a.call.Env.Files().SetPending(a.session.LocalPath(change.Path), content)
	}
}

// mayPassInRun reports whether an error in a check may come only from something that the check has left undone.
func (a *attempt) mayPassInRun(err error) bool {
	switch {
	case !a.job.executor.Check || transport.IsUnreachable(err) || errors.Is(err, transport.ErrBecome):
		return false
	case errors.Is(err, fs.ErrNotExist):
		return a.session.Unsure() || a.job.executor.check.controlMachineUnsure.Load()
	}
	// A mistake in the playbook stays one, and so does the refusal of a cluster, which nothing on the host accounts for.
	step := a.job.Step
	return a.session.Unsure() && step.Task != nil && step.Module.Keeper == nil && !isMistake(err)
}

// noteUnpredictable follows a task that a check could not foresee, and that may have changed anything within its reach.
func (j *job) noteUnpredictable(o *task.Outcome) {
	j.task.ExpectFacts()
	if j.Step.Module.Offline {
		o.Facts = j.task.UnknownFacts()
		if j.Step.Module.ReturnsFacts {
			j.Host.ExpectVariables()
		}
		return
	}
	delegate, err := j.task.Delegate()
	if err != nil || j.Step.ChangedWhen != nil {
		return
	}
	if machine, err := j.executor.machineOf(delegate); err == nil {
		machine.MarkUnsure()
	}
}
