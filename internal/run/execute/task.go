package execute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// RunTask runs a task on one host: each item of its loop, and each of those until it is done.
func (e *Executor) RunTask(ctx context.Context, scheduled schedule.Job) schedule.Result {
	j := e.start(ctx, scheduled)
	o := j.task.Each(ctx, j.runReviewedItem)
	if o.Unpredictable {
		j.noteUnpredictable(&o)
	}
	o, notify := j.settleNotifications(o)
	result := j.report(o)
	if result.Notify = notify; notify != nil {
		result.Topics = j.topics
	}
	if j.Step.Ansible && j.Step.Role != nil && !o.Skipped {
		e.rolesRun.LoadOrStore(roleRun{j.Batch.Play, j.Step.Role.Name, j.Host}, true)
	}
	return result
}

func (j *job) runItem(item *task.Task, rest []value.Value) task.Outcome {
	j.ahead.items = rest
	yes, err := item.When()
	if !yes && err == nil {
		return item.Skipped()
	}
	noLog, errNoLog := item.Flag(j.Step.NoLog, false)
	_, errDiff := item.Flag(j.Step.Diff, false)
	if err = cmp.Or(err, errNoLog, errDiff, j.Step.Obstacles.Err()); err == nil {
		err = j.findHandlers(item)
	}
	o := task.Failure(err)
	if err == nil {
		o = j.untilDone(item)
	}
	o.NoLog = noLog || errNoLog != nil
	if transport.IsUnreachable(o.Err) {
		if o.IgnoredUnreachable, _ = item.Flag(j.Step.IgnoreUnreachable, false); o.IgnoredUnreachable {
			_ = j.state.takeUnreachable()
		}
	} else if o.Failed && j.ctx.Err() == nil && !j.cannotRun(o) {
		if o.Ignored, err = item.FlagAfter(&o, j.Step.IgnoreErrors, false); err != nil {
			o = o.With(err)
		}
	}
	return o
}

// cannotRun reports whether a task has failed only because runner lacks something. A playbook that expects failures does not mean that.
func (j *job) cannotRun(o task.Outcome) bool {
	return j.Step.Ansible && errors.Is(o.Err, errors.ErrUnsupported)
}

func (j *job) untilDone(item *task.Task) task.Outcome {
	retries, delay, err := item.Retries()
	if err != nil {
		return task.Failure(err)
	}
	for tries := 1; ; tries++ {
		o := j.try(item, tries > 1)
		if j.Step.Ansible && retries > 0 && !o.Skipped {
			o.Set("attempts", value.Int(tries))
		}
		o = j.judge(item, o)
		if j.Step.Until == nil && j.Step.Retries == nil || o.Skipped || transport.IsUnreachable(o.Err) || j.ctx.Err() != nil {
			return o
		} else if j.Step.Ansible && (retries <= 0 || errors.As(o.Err, new(*source.Problem)) || j.cannotRun(o)) {
			return o
		}
		o.Set("attempts", value.Int(tries))
		done, err := item.FlagAfter(&o, j.Step.Until, !o.Failed)
		switch {
		case done || err != nil && o.Err == nil:
			return o.With(err)
		case j.executor.Check && !o.Failed:
			return task.CannotPredict("it waits for something to happen")
		case tries > retries && j.Step.Ansible:
			// Ansible counts one try too few here, and keeps the module's message.
			o.Set("attempts", value.Int(retries))
			if _, has := o.Values["msg"]; !has && o.Msg != "" {
				o.SetText("msg", o.Msg)
			}
			// failed_when has the last word on the task, though not on its result.
			if o.OutOfTries = true; j.Step.FailedWhen != nil && !o.Failed {
				return o
			}
			fallthrough
		case tries > retries:
			o.Failed = true
			o.Msg = strings.TrimSuffix(fmt.Sprintf("still not done after %d tries: %s", tries, o.Msg), ": ")
			return o
		}
		j.progress(item, fmt.Sprintf("not done yet; %d more tries", retries-tries+1))
		if pause.For(j.ctx, delay) != nil {
			return task.Failure(j.ctx.Err())
		}
		j.executor.clock.Tick()
		item = item.Again()
	}
}

var errTimeout = errors.New("timed out")

// hasResult is false when the module never got to do its work, so that failed_when has nothing to overrule.
func hasResult(o task.Outcome) bool {
	return !o.Skipped && !errors.As(o.Err, new(*source.Problem)) && !transport.IsUnreachable(o.Err) && !errors.Is(o.Err, errTimeout) &&
		!errors.Is(o.Err, transport.ErrBecome)
}

// judge applies changed_when and failed_when.
func (j *job) judge(item *task.Task, o task.Outcome) task.Outcome {
	if !hasResult(o) || j.cannotRun(o) || j.ctx.Err() != nil {
		return o
	}
	changed, err := item.FlagAfter(&o, j.Step.ChangedWhen, o.Changed)
	if err != nil {
		return j.misjudged(o, "changed_when_result", err)
	}
	o.Changed = changed
	failed, err := item.FlagAfter(&o, j.Step.FailedWhen, o.Failed)
	if err != nil {
		return j.misjudged(o, "failed_when_result", err)
	}
	if j.Step.Ansible && j.Step.FailedWhen != nil {
		o.Set("failed_when_result", value.Bool(failed))
		if _, has := o.Values["msg"]; !has && o.Msg != "" {
			o.SetText("msg", o.Msg)
		}
	}
	if failed && !o.Failed {
		o.Msg = strings.TrimSpace("failed_when holds. " + o.Msg)
	}
	o.Failed = failed
	return o
}

// misjudged fails a task whose changed_when or failed_when has a mistake. Ansible puts that under key.
func (j *job) misjudged(o task.Outcome, key string, err error) task.Outcome {
	if j.Step.Ansible {
		o.SetText(key, err.Error())
	}
	return o.With(cmp.Or(o.Err, err))
}

// try calls the module once.
func (j *job) try(item *task.Task, again bool) (o task.Outcome) {
	m := j.Step.Module
	defer func() {
		if r := recover(); r != nil {
			o = task.Failure(fmt.Errorf("the module %s has a bug: %v", m.Name, r))
		}
	}()
	limit, errTimeLimit := item.Timeout()
	ctx := j.ctx
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(j.ctx, limit, fmt.Errorf("%w after %s", errTimeout, limit))
		defer cancel()
		item = item.WithContext(ctx)
	}
	args, err := item.Args()
	// An expression may have caught the error of a lookup that was stopped.
	err = cmp.Or(context.Cause(ctx), err)
	if err == nil && !m.Offline && !args.AreKnown() {
		err = value.ErrUnknown
	}
	if err != nil {
		return task.Failure(err)
	}
	a, err := j.newAttempt(item, args)
	asyncLimit, detached, errAsync := item.Async()
	if err = cmp.Or(err, errTimeLimit, errAsync); err != nil {
		return task.Failure(err)
	} else if asyncLimit > 0 && (m.NoAsync || m.Offline) {
		return task.Failure(fmt.Errorf("This action (%s) does not support async.", m.Name))
	}
	if again {
		a.session.Forget()
	}
	a.ctx = ctx
	if m.Check != nil && args.AreKnown() {
		if err := m.Check(a.call); err != nil {
			return a.failure(err)
		}
	}
	if asyncLimit > 0 {
		o = a.runAsync(asyncLimit, detached)
	} else {
		o = a.planAndAct(m.Plan)
	}
	if errors.Is(o.Err, errTimeout) && asyncLimit == 0 && j.Step.Ansible {
		o.Set("timedout", value.Object(map[string]value.Value{"period": value.Int(int(limit.Seconds()))}))
	}
	err = item.TakeEffect(&o)
	return o.With(err)
}
