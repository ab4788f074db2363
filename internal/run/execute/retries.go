package execute

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

// untilDone tries an item as often as until and retries say.
func (j *job) untilDone(item *task.Task) task.Outcome {
	retries, delay, err := item.Retries()
	if err != nil {
		return task.Failure(err)
	}
	for tries := 1; ; tries++ {
		o := j.try(item, tries > 1)
		if retries > 0 && !o.Skipped {
			o.Set("attempts", value.Int(tries))
		}
		o = j.judge(item, o)
		if !j.mayRetry(o, retries) {
			return o
		}
		o.Set("attempts", value.Int(tries))
		if final, ends := j.endOfTries(item, o, tries > retries); ends {
			return final
		}
		j.progress(item, fmt.Sprintf("not done yet; %d more tries", retries-tries+1))
		if pause.For(j.ctx, delay) != nil {
			return task.Failure(j.ctx.Err())
		}
		j.executor.clock.Tick()
		item = item.Again()
	}
}

func (j *job) mayRetry(o task.Outcome, retries int) bool {
	if j.Step.Until == nil && j.Step.Retries == nil {
		return false
	}
	if o.Skipped || transport.IsUnreachable(o.Err) || isUnsupported(o) || j.ctx.Err() != nil {
		return false
	}
	return !j.Step.Dialect.Results.AnsibleRetries || retries > 0 && !isMistake(o.Err)
}

// endOfTries evaluates until, and returns the item's outcome if there is to be no other try.
func (j *job) endOfTries(item *task.Task, o task.Outcome, isLast bool) (final task.Outcome, ends bool) {
	done, err := item.FlagAfter(&o, j.Step.Until, !o.Failed)
	switch {
	case done || err != nil && o.Err == nil:
		return o.With(err), true
	case j.executor.Check && !o.Failed:
		return task.CannotPredict("it waits for something to happen"), true
	case isLast:
		return j.outOfTries(o), true
	}
	return o, false
}

func (j *job) outOfTries(o task.Outcome) task.Outcome {
	tries, _ := o.Values["attempts"].ToInt()
	if j.Step.Dialect.Results.AnsibleRetries {
		// Ansible counts one try too few here.
		o.Set("attempts", value.Int(tries-1))
		o.KeepModuleMessage()
		o.OutOfTries = true
		// failed_when has the last word on the task, though not on its result.
		if j.Step.FailedWhen != nil && !o.Failed {
			return o
		}
	}
	o.Failed = true
	o.Msg = strings.TrimSuffix(fmt.Sprintf("still not done after %d tries: %s", tries, o.Msg), ": ")
	return o
}

// hasResult is false when the module never got to do its work, so that failed_when has nothing to overrule.
func hasResult(o task.Outcome) bool {
	if o.Skipped || isMistake(o.Err) || transport.IsUnreachable(o.Err) {
		return false
	}
	return !errors.Is(o.Err, errTimeout) && !errors.Is(o.Err, transport.ErrBecome)
}

// judge applies changed_when and failed_when.
func (j *job) judge(item *task.Task, o task.Outcome) task.Outcome {
	if !hasResult(o) || isUnsupported(o) || j.ctx.Err() != nil {
		return o
	}
	changed, err := item.FlagAfter(&o, j.Step.ChangedWhen, o.Changed)
	if err != nil {
		return misjudged(o, "changed_when_result", err)
	}
	o.Changed = changed
	if j.Step.FailedWhen == nil {
		return o
	}
	failed, err := item.FlagAfter(&o, j.Step.FailedWhen, o.Failed)
	if err != nil {
		return misjudged(o, "failed_when_result", err)
	}
	o.Set("failed_when_result", value.Bool(failed))
	o.KeepModuleMessage()
	if failed && !o.Failed {
		o.Msg = strings.TrimSpace("failed_when holds. " + o.Msg)
	}
	o.Failed = failed
	return o
}

// misjudged fails a task whose changed_when or failed_when has a mistake. Ansible puts that under key.
func misjudged(o task.Outcome, key string, err error) task.Outcome {
	o.SetText(key, err.Error())
	return o.With(cmp.Or(o.Err, err))
}
