package execute

import (
	"cmp"
	"context"
	"errors"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

// Policy evaluates what a task says for all hosts, and its name.
func (e *Executor) Policy(ctx context.Context, scheduled schedule.Job) (playbook.Policy, schedule.Result) {
	j := e.start(ctx, scheduled)
	if j.Step.Title != nil {
		j.event.Task = j.task.Title()
		e.setTitle(stepKey{j.Step, j.Batch}, j.event.Task)
	}
	policy, err := j.task.Policy()
	if errors.Is(err, value.ErrUnknown) {
		err = nil
	}
	return policy, j.reportFailure(err)
}

// enterInclude evaluates what an include names. It is worth an event only if that cannot be told.
func (j *job) enterInclude() (entry schedule.Entry) {
	o := j.each(func(item *task.Task, _ []value.Value) task.Outcome {
		inclusion, o := j.includeItem(item)
		if inclusion != nil {
			entry.Inclusions = append(entry.Inclusions, *inclusion)
		}
		return o
	})
	if o.Unpredictable {
		j.Host.ExpectVariables()
	}
	if o.Failed || o.Unpredictable {
		entry.Result = j.report(o)
		return entry
	}
	entry.Variables = j.task.Variables(&o)
	if !o.Skipped {
		entry.Status = event.OK
	}
	return entry
}

func (j *job) includeItem(item *task.Task) (*playbook.Inclusion, task.Outcome) {
	yes, err := item.When()
	if !yes && err == nil {
		return nil, task.Skip()
	}
	var inclusion playbook.Inclusion
	err = cmp.Or(err, j.Step.Unsupported.Err())
	if err == nil {
		inclusion, err = item.Inclusion()
	}
	if err == nil {
		return &inclusion, task.Outcome{}
	}
	o := task.Failure(err)
	if !isUnsupported(o) {
		o.Ignored, _ = item.Flag(j.Step.IgnoreErrors, false)
	}
	return nil, o
}

// Meta does the actions that concern a host's facts or failures, its connection or the inventory.
func (e *Executor) Meta(ctx context.Context, scheduled schedule.Job) schedule.Result {
	j := e.start(ctx, scheduled)
	switch j.Step.Meta {
	case playbook.ClearFacts:
		j.Host.ClearFacts()
		j.state.facts.clear()
	case playbook.ClearHostErrors:
		e.Log.Forgive(j.Host.Name)
	case playbook.RefreshInventory:
		return j.reportFailure(e.Tasks.Vars.Refresh(ctx))
	case playbook.ResetConnection:
		machine, err := e.machineOf(j.task)
		if err != nil {
			return j.reportFailure(err)
		}
		(&host.Session{Machine: machine}).Reconnect()
	}
	return schedule.Result{}
}

// Facts gathers the facts of a job's host for the walk, before anything is changed. They are unknown if that fails.
func (e *Executor) Facts(ctx context.Context, scheduled schedule.Job) value.Value {
	facts, _ := e.factsForWalk.Get(scheduled.Host, func() (value.Value, error) {
		facts, err := e.start(ctx, scheduled).facts(scheduled.Host)
		if err == nil {
			// Facts may be lazy, and one of them shows whether the host answers.
			_, err = facts.Step(value.String("system"), "ansible_facts")
		}
		if err != nil {
			facts = value.Unknown()
		}
		return facts, nil
	})
	return facts
}
