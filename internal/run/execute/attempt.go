package execute

import (
	"context"
	"errors"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
)

// attempt is one call of a module.
type attempt struct {
	job            *job
	item, delegate *task.Task
	ctx            context.Context // the job's, or one with the task's timeout
	call           *module.Call
	session        *host.Session
	check          bool
}

func (j *job) newAttempt(item *task.Task, args module.Args) (a *attempt, err error) {
	a = &attempt{job: j, item: item, ctx: j.ctx, check: j.executor.Check}
	if a.delegate, err = item.Delegate(); err != nil {
		return nil, err
	}
	if a.session, err = j.session(item, a.delegate); err != nil {
		return nil, err
	}
	if a.session.Env, err = item.Environment(); err != nil {
		return nil, err
	}
	if j.Step.Task != nil {
		if a.check, err = item.Flag(j.Step.CheckMode, a.check); err != nil {
			return nil, err
		}
		a.session.Ahead = a.probes
		j.noteUse(a.delegate)
	}
	j.event.Predicted = a.check && (j.Step.Task == nil || !j.Step.Module.Offline)
	a.session.Pretending = a.check && j.executor.Check
	a.call = item.Call(args, a.delegate, &moduleRun{job: j, item: item})
	a.call.Host, a.call.Role, a.call.Pretending, a.call.Checking = a.session, j.role(j.Step), a.session.Pretending, a.check
	a.call.Prune = j.executor.Prune
	return a, nil
}

func (a *attempt) failure(err error) task.Outcome {
	if a.ctx.Err() != nil {
		return task.Failure(context.Cause(a.ctx))
	} else if a.mayPassInRun(err) {
		return task.CannotPredict(err.Error())
	}
	return task.Failure(err)
}

type decideFunc func(context.Context, *module.Call) (module.Plan, error)

func acts(plan module.Plan) bool { return len(plan.Files) > 0 || plan.Act != nil }

// planAndAct has a module look and decide, and then carries the plan out, unless this is a check.
func (a *attempt) planAndAct(decide decideFunc) task.Outcome {
	defer a.session.Release()
	decide = a.forReview(decide)
	state, started := a.job.state, a.job.executor.clock.Now()
	plan, err := decide(a.ctx, a.call)
	if !a.check && (err != nil || acts(plan)) && a.ctx.Err() == nil {
		state.window = 0
		edit := a.lockEdits(plan)
		defer edit.unlock()
		// What was seen ahead of time, or before another host's edit, is good enough to do nothing, never to change or fail.
		overtaken := edit.madeSince(started)
		if overtaken {
			a.session.Forget()
		}
		if overtaken || a.session.Distrust() {
			plan, err = decide(a.ctx, a.call)
		}
	}
	// In a check, a Kubernetes module has rehearsed its change by now, and leaves nothing to act on.
	if err == nil && (acts(plan) || a.check && plan.Changed) {
		if err := a.review(plan); err != nil {
			// As a problem, it is beyond failed_when.
			return task.Failure(source.At(source.Position{}, err))
		}
	}
	switch {
	case err != nil:
		o := a.failure(err)
		if a.job.Step.Ansible && o.Failed {
			o.Values = plan.Values
		}
		return o
	case !acts(plan):
		state.window = min(2*state.window+1, maxWindow)
		return task.Outcome{Result: plan.Result, Skipped: plan.Declined}
	case a.check:
		return a.rehearse(plan)
	}
	return a.act(plan)
}

func (a *attempt) act(plan module.Plan) task.Outcome {
	j, o := a.job, task.Outcome{Result: plan.Result}
	if j.Step.Task != nil && (plan.Changed || j.Step.ChangedWhen != nil || plan.Unpredictable && plan.Rehearse == nil) {
		if err := j.recordNotifications(a.ctx, a.delegate.Host); err != nil {
			return a.failure(err)
		}
	}
	var err error
	if len(plan.Files) > 0 {
		err = a.session.Apply(a.ctx, plan.Files...)
		if refused := new(transport.Failed); errors.As(err, &refused) && refused.Done == 0 {
			return a.failure(err)
		}
	}
	j.touched = true
	if err == nil && plan.Act != nil {
		j.executor.clock.Tick()
		err = plan.Act(a.ctx, &o.Result)
		j.executor.clock.Tick()
		o.Skipped = o.Declined && err == nil
	}
	if j.Step.Task != nil && j.Step.Module.ChangesFacts {
		j.executor.stateOf(a.delegate.Host).forgetFacts()
	}
	if err != nil && a.ctx.Err() != nil {
		err = context.Cause(a.ctx)
	}
	return o.With(err)
}
