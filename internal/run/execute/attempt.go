package execute

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// attempt is one call of a module.
type attempt struct {
	job            *job
	item, delegate *task.Task
	ctx            context.Context // the job's, or one with the task's timeout
	call           *module.Call
	session        *host.Session
	check          bool
	// premises is the early answers that the host must confirm before the plan's files are changed.
	premises []transport.Premise
}

func (j *job) newAttempt(item *task.Task, args module.Args) (*attempt, error) {
	delegate, err := item.Delegate()
	if err != nil {
		return nil, err
	}
	session, err := j.session(item, delegate)
	if err != nil {
		return nil, err
	}
	session.Env, err = item.Environment()
	if err != nil && !j.needsOwnFactsForEnvironment(err) {
		return nil, err
	}
	a := &attempt{job: j, item: item, delegate: delegate, session: session, ctx: j.ctx, check: j.executor.Check}
	if j.Step.Task != nil {
		a.check, err = item.Flag(j.Step.CheckMode, a.check)
		if err != nil {
			return nil, err
		}
		session.Ahead = a.probes
		j.noteUse(delegate)
	}
	j.event.CheckMode = a.check && (j.Step.Task == nil || !j.Step.Module.Offline)
	session.CheckRun = a.check && j.executor.Check
	session.FillsCache = !a.check && !j.executor.Check
	session.ExpectsWrites = j.state.isWriting.Load()
	a.call = item.Call(args, delegate, &moduleRun{job: j, item: item})
	a.call.Host, a.call.Role, a.call.Prune = session, j.role(j.Step), j.executor.Prune
	a.call.CheckRun, a.call.CheckMode = session.CheckRun, a.check
	return a, nil
}

// needsOwnFactsForEnvironment lets facts be gathered without an environment that is made from them, such as a longer PATH.
func (j *job) needsOwnFactsForEnvironment(err error) bool {
	return j.Step.Task != nil && j.Step.Module.GathersFacts && value.IsUndefined(err)
}

func (a *attempt) failure(err error) task.Outcome {
	if a.ctx.Err() != nil {
		return task.Failure(context.Cause(a.ctx))
	}
	if a.mayPassInRun(err) {
		return task.CannotPredict(err.Error())
	}
	return task.Failure(err)
}

type decideFunc func(context.Context, *module.Call) (module.Plan, error)

func acts(plan module.Plan) bool { return len(plan.Files) > 0 || plan.Act != nil }

// maxReplans bounds how often a task starts again because something else keeps editing its file.
const maxReplans = 50

// planAndAct has a module look and decide, and then carries the plan out, unless this is a check.
func (a *attempt) planAndAct(decide decideFunc) task.Outcome {
	defer a.session.Release()
	decide = a.forReview(decide)
	for replans := 0; ; replans++ {
		reviewed := len(a.job.changes)
		o := a.planAndActOnce(decide)
		if !errors.Is(o.Err, transport.ErrChangedMeanwhile) || replans == maxReplans {
			return o
		}
		a.job.changes = a.job.changes[:reviewed]
		// Two runs that keep meeting would otherwise stay in step.
		if err := pause.For(a.ctx, rand.N(time.Duration(replans+1)*10*time.Millisecond)); err != nil {
			return a.failure(err)
		}
		a.session.Forget()
	}
}

func (a *attempt) planAndActOnce(decide decideFunc) task.Outcome {
	started := a.job.executor.clock.Now()
	plan, err := decide(a.ctx, a.call)
	// What was seen early, or before another host's edit, is good enough to do nothing, but never to change or to fail.
	if !a.check && (err != nil || acts(plan)) && a.ctx.Err() == nil {
		a.fitWindow(plan)
		edit := a.lockEdits(plan)
		defer edit.unlock()
		if a.dropEarlyAnswers(edit.madeSince(started), err == nil && plan.Act == nil, plan.Files) {
			plan, err = decide(a.ctx, a.call)
		}
	}
	if err != nil {
		o := a.failure(err)
		if o.Failed {
			o.Values = plan.Values
		}
		return o
	}
	return a.carryOut(plan)
}

// dropEarlyAnswers reports whether the plan must be made anew. For one that only changes files, the host confirms them instead,
// unless a reviewer has to see the final plan first.
func (a *attempt) dropEarlyAnswers(overtaken, onlyFiles bool, changes []module.FileChange) bool {
	a.premises = nil
	if overtaken {
		a.session.Forget()
		return true
	}
	if onlyFiles && a.job.executor.Reviewer == nil {
		if premises, ok := a.session.Premises(changes); ok {
			a.premises = premises
			return false
		}
	}
	return a.session.Distrust()
}

func (a *attempt) carryOut(plan module.Plan) task.Outcome {
	// In check mode, a Kubernetes module has had its dry run by now, and leaves nothing to act on.
	if acts(plan) || a.check && plan.Changed {
		if err := a.review(plan); err != nil {
			// As a problem, it is beyond failed_when.
			return task.Failure(source.At(source.Position{}, err))
		}
	}
	if !acts(plan) {
		a.job.state.isChanging.Store(false)
		a.job.state.isWriting.Store(false)
		a.widenWindow()
		return task.Outcome{Result: plan.Result, Skipped: plan.Declined}
	}
	if a.check {
		return a.simulate(plan)
	}
	return a.act(plan)
}

func (a *attempt) mayReportChange(plan module.Plan) bool {
	step := a.job.Step
	return step.Task != nil && (plan.Changed || step.ChangedWhen != nil || plan.Unpredictable && plan.InCheckMode == nil)
}

func (a *attempt) act(plan module.Plan) task.Outcome {
	j := a.job
	batch := transport.Batch{Premises: a.premises, Changes: plan.Files}
	var applied bool
	var err error
	if a.mayReportChange(plan) {
		applied, err = a.noteAndApply(batch)
		if err != nil && !applied {
			return a.failure(err)
		}
	}
	if len(plan.Files) > 0 && !applied {
		err = a.session.ApplyBatch(a.ctx, batch)
	}
	if refused, ok := errors.AsType[*transport.Failed](err); ok && refused.Done == 0 {
		return a.failure(err)
	}
	j.touched = true
	o := task.Outcome{Result: plan.Result}
	if err == nil && plan.Act != nil {
		j.executor.clock.Tick()
		err = plan.Act(a.ctx, &o.Result)
		j.executor.clock.Tick()
		o.Skipped = o.Declined && err == nil
	}
	if j.Step.Task != nil && j.Step.Module.ChangesFacts {
		j.executor.stateOf(a.delegate.Host).facts.outdate()
	}
	if err != nil && a.ctx.Err() != nil {
		err = context.Cause(a.ctx)
	}
	return o.With(err)
}
