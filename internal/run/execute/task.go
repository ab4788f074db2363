package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// RunTask runs a task on one host: each item of its loop, and each of those until it is done.
func (e *Executor) RunTask(ctx context.Context, scheduled schedule.Job) schedule.Result {
	j := e.start(ctx, scheduled)
	o := j.each(j.runReviewedItem)
	if o.Unpredictable {
		j.noteUnpredictable(&o)
	}
	if o.Failed {
		j.task.UndoEffects(&o)
	}
	o, notify := j.settleNotifications(j.explainLeftHandler(o))
	result := j.report(o)
	if notify != nil {
		result.Notify, result.Topics = notify, j.topics
	}
	if j.Step.Dialect.Roles.Inline && j.Step.Role != nil && !o.Skipped {
		e.rolesRun.LoadOrStore(roleRun{j.Batch.Play, j.Step.Role.Name, j.Host}, true)
	}
	return result
}

// each is Task.Each. ignore_errors also covers a loop whose items cannot be evaluated.
func (j *job) each(do func(*task.Task, []value.Value) task.Outcome) task.Outcome {
	o := j.task.Each(j.ctx, do)
	if j.Step.Loop != nil && len(o.Items) == 0 {
		return j.applyIgnoring(j.task, o)
	}
	return o
}

func (j *job) runItem(item *task.Task, rest []value.Value) task.Outcome {
	j.ahead.items = rest
	yes, err := item.When()
	if !yes && err == nil {
		return item.Skipped()
	}
	if err == nil {
		err = j.prepare(item)
	}
	if err != nil {
		return j.applyIgnoring(item, task.Failure(err))
	}
	return j.applyIgnoring(item, j.untilDone(item))
}

// prepare finds what would keep an item from being reported rightly, before it changes anything.
func (j *job) prepare(item *task.Task) error {
	if _, err := item.Flag(j.Step.NoLog, false); err != nil {
		return err
	}
	if _, err := item.Flag(j.Step.Diff, false); err != nil {
		return err
	}
	if err := j.Step.Unsupported.Err(); err != nil {
		return err
	}
	return j.findHandlers(item)
}

// applyIgnoring applies ignore_unreachable and ignore_errors.
func (j *job) applyIgnoring(item *task.Task, o task.Outcome) task.Outcome {
	if transport.IsUnreachable(o.Err) {
		o.IgnoredUnreachable, _ = item.Flag(j.Step.IgnoreUnreachable, false)
		if o.IgnoredUnreachable {
			_ = j.state.takeUnreachable()
		}
		return o
	}
	if !o.Failed || j.ctx.Err() != nil || isUnsupported(o) {
		return o
	}
	ignored, err := item.FlagAfter(&o, j.Step.IgnoreErrors, false)
	o.Ignored = ignored
	return o.With(err)
}

// isUnsupported reports whether a task has failed only because runner lacks something. A playbook that expects failures does not mean that.
func isUnsupported(o task.Outcome) bool { return errors.Is(o.Err, errors.ErrUnsupported) }

// isMistake reports whether an error lies in the playbook, and not on the host.
func isMistake(err error) bool { return errors.As(err, new(*source.Problem)) }

var errTimeout = errors.New("timed out")

// try calls the module once, within the task's timeout.
func (j *job) try(item *task.Task, again bool) (o task.Outcome) {
	defer func() {
		if r := recover(); r != nil {
			o = task.Failure(fmt.Errorf("the module %s has a bug: %v", j.Step.Module.Name, r))
		}
	}()
	limit, err := item.Timeout()
	if err != nil {
		return task.Failure(err)
	}
	if limit == 0 {
		return j.callModule(j.ctx, item, again)
	}
	ctx, cancel := context.WithTimeoutCause(j.ctx, limit, fmt.Errorf("%w after %s", errTimeout, limit))
	defer cancel()
	o = j.callModule(ctx, item.WithContext(ctx), again)
	if errors.Is(o.Err, errTimeout) {
		o.Set("timedout", value.Object(map[string]value.Value{"period": value.Int(int(limit.Seconds()))}))
	}
	return o
}

func (j *job) callModule(ctx context.Context, item *task.Task, again bool) task.Outcome {
	args, err := item.Args()
	// An expression may have caught the error of a lookup that was stopped.
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return task.Failure(err)
	}
	if !j.Step.Module.Offline && !args.AreKnown() {
		return task.Failure(value.ErrUnknown)
	}
	a, err := j.newAttempt(item, args)
	if err != nil {
		return task.Failure(err)
	}
	a.ctx = ctx
	if again {
		a.session.Forget()
	}
	o := a.run()
	err = item.TakeEffect(&o)
	return o.With(err)
}

func (a *attempt) run() task.Outcome {
	m := a.job.Step.Module
	asyncLimit, detached, err := a.item.Async()
	if err != nil {
		return task.Failure(err)
	}
	if asyncLimit > 0 && (m.NoAsync || m.Offline) {
		return task.Failure(fmt.Errorf("This action (%s) does not support async.", m.Name))
	}
	if m.Check != nil && a.call.Args.AreKnown() {
		if err := m.Check(a.call); err != nil {
			return a.failure(err)
		}
	}
	if m.ShowsOutput && !a.item.HidesOutput() {
		defer a.showOutput()()
	}
	switch {
	case asyncLimit > 0:
		return a.runAsync(asyncLimit, detached)
	case a.job.Step.GathersWhatIsRead:
		return a.planAndAct(a.gatherForPlay)
	}
	return a.planAndAct(m.Plan)
}
