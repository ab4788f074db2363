package engine

import (
	"cmp"
	"context"
	"errors"
	"io/fs"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/modules"
)

// attempt is one call of a module.
type attempt struct {
	view    *view
	ctx     context.Context // the view's, or one with the task's timeout
	call    *modules.Call
	session *host.Session
	check   bool
	// looked says that the tasks ahead have been asked for their probes.
	looked bool
}

func (v *view) newCall(args modules.Args) (*modules.Call, *view, error) {
	on, err := v.runsOn()
	if err != nil {
		return nil, nil, err
	}
	return &modules.Call{
		Args: args, Hostname: on.member.name, Env: &callEnv{view: v, on: on}, Role: v.role(), Diff: v.options.Diff,
	}, on, nil
}

func (v *view) newAttempt(args modules.Args) (*attempt, error) {
	call, on, err := v.newCall(args)
	if err != nil {
		return nil, err
	}
	a := &attempt{view: v, ctx: v.ctx, call: call, check: v.options.Check}
	if a.session, err = v.sessionOn(on); err != nil {
		return nil, err
	}
	if a.session.Env, err = v.environment(); err != nil {
		return nil, err
	}
	if v.step.Task != nil {
		if a.check, err = v.flag(v.step.CheckMode, a.check); err != nil {
			return nil, err
		}
		a.session.Ahead = a.probes
	}
	a.session.Pretending = a.check && v.options.Check
	call.Host = a.session
	return a, nil
}

// failure forgives, in a check, the lack of something that a skipped task might have made.
func (a *attempt) failure(err error) outcome {
	if a.ctx.Err() != nil {
		return failure(context.Cause(a.ctx))
	}
	if a.view.options.Check && errors.Is(err, fs.ErrNotExist) && (a.session.Unsure() || a.view.skippedActs.Load()) &&
		!transport.IsUnreachable(err) {
		return cannotPredict(err.Error())
	}
	return failure(err)
}

// planAndAct has a module look and decide, and then carries the plan out, unless this is a check.
func (a *attempt) planAndAct(decide func(context.Context, *modules.Call) (modules.Plan, error)) outcome {
	defer a.session.Release()
	plan, err := decide(a.ctx, a.call)
	acts := func() bool { return len(plan.Files) > 0 || plan.Act != nil }
	if a.session.Reused && !a.check && (err != nil || acts()) && a.ctx.Err() == nil {
		// What was seen ahead of time is good enough to do nothing, never to change or fail.
		a.session.Forget()
		a.view.member.window = 0
		plan, err = decide(a.ctx, a.call)
	}
	switch {
	case err != nil:
		return a.failure(err)
	case !acts():
		a.view.member.window = min(2*a.view.member.window+1, maxWindow)
		return outcome{Result: plan.Result}
	case a.check:
		return a.rehearse(plan)
	}
	a.view.member.window = 0
	return a.act(plan)
}

func (a *attempt) rehearse(plan modules.Plan) outcome {
	var err error
	if a.session.Pretending {
		err = a.session.Pretend(a.ctx, plan.Files...)
	}
	if plan.Rehearse != nil {
		err = cmp.Or(err, plan.Rehearse(a.ctx))
	} else if plan.Act != nil && (plan.Changed || !plan.Unpredictable) {
		a.session.MarkUnsure()
		if a.session.IsLocal() || a.view.step.Task != nil && a.view.step.Module.WritesHere {
			a.view.skippedActs.Store(true)
		}
	}
	switch {
	case err != nil:
		return a.failure(err)
	case plan.Unpredictable:
		return cannotPredict("only running it would tell")
	}
	return outcome{Result: plan.Result}
}

func (a *attempt) act(plan modules.Plan) outcome {
	o := outcome{Result: plan.Result}
	if a.view.step.Task != nil && (plan.Changed || a.view.step.ChangedWhen != nil || plan.Unpredictable && plan.Rehearse == nil) {
		if err := a.view.recordNotifications(a.ctx); err != nil {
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
	a.view.member.handlers.touched = true
	if err == nil && plan.Act != nil {
		a.view.clock.Tick()
		err = plan.Act(a.ctx, &o.Result)
		a.view.clock.Tick()
	}
	if err != nil && a.ctx.Err() != nil {
		err = context.Cause(a.ctx)
	}
	return o.with(err)
}
