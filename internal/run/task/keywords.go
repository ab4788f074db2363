package task

import (
	"errors"
	"time"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// Flag evaluates an optional attribute that is true or false.
func (t *Task) Flag(e value.Expression, byDefault bool) (bool, error) {
	if e == nil || t.Step.Dialect.Values.LooseKeywords {
		return optional(t, e, byDefault, value.Value.ToBool)
	}
	return t.Scope.Condition(e)
}

// optional evaluates a keyword that may be left out. In YAML, null and omit leave it out too.
func optional[T any](t *Task, e value.Expression, byDefault T, convert func(value.Value) (T, error)) (T, error) {
	if e == nil {
		return byDefault, nil
	}
	return eval.As(t.Scope, e, func(v value.Value) (T, error) {
		if v.IsNull() && t.Step.Dialect.Values.LooseKeywords {
			return byDefault, nil
		}
		return convert(v)
	})
}

// HidesOutput is no_log. One that cannot be evaluated hides too.
func (t *Task) HidesOutput() bool {
	if t.Step.Task == nil {
		return false
	}
	noLog, err := t.Flag(t.Step.NoLog, false)
	return noLog || err != nil
}

// FlagAfter is Flag for an attribute that may look at the task's own result, under its registered name.
func (t *Task) FlagAfter(o *Outcome, e value.Expression, byDefault bool) (bool, error) {
	if e != nil && t.Step.Register != "" {
		t = t.With(t.Step.Register, o.Value(t.Step))
	}
	return t.Flag(e, byDefault)
}

// Retries is how often the task is tried again, and how long after each try.
func (t *Task) Retries() (count int, delay time.Duration, err error) {
	s := t.Step
	if s.Until == nil && s.Retries == nil {
		return 0, 0, nil
	}
	if s.Until != nil {
		count = 3
	}
	count, err = optional(t, s.Retries, count, value.Value.ToInt)
	delay, errDelay := optional(t, s.Delay, 5*time.Second, value.Value.ToDuration)
	return count, delay, errors.Join(err, errDelay)
}

// Timeout is 0 when the task has none.
func (t *Task) Timeout() (time.Duration, error) {
	return optional(t, t.Step.Timeout, 0, value.Value.ToDuration)
}

// Async is how long a task with async may take, or 0. detached says that the play does not wait for it.
func (t *Task) Async() (limit time.Duration, detached bool, err error) {
	limit, err = optional(t, t.Step.Async, 0, value.Value.ToDuration)
	poll, errPoll := optional(t, t.Step.Poll, time.Second, value.Value.ToDuration)
	return limit, limit > 0 && poll == 0, errors.Join(err, errPoll)
}

// Policy evaluates what the task says for all hosts.
func (t *Task) Policy() (policy playbook.Policy, err error) {
	var errThrottle, errFatal error
	policy.RunOnce, err = t.Flag(t.Step.RunOnce, false)
	policy.Throttle, errThrottle = optional(t, t.Step.Throttle, 0, toCount)
	policy.AnyErrorsFatal, errFatal = t.Flag(t.Step.AnyErrorsFatal, false)
	if policy.AnyErrorsFatal && t.Step.Dialect.Hosts.IgnoredIsNeverFatal {
		ignores, _ := t.Flag(t.Step.IgnoreErrors, false)
		policy.AnyErrorsFatal = !ignores
	}
	return policy, errors.Join(err, errThrottle, errFatal)
}

// toCount takes true for 1 and false for 0, as Python does.
func toCount(v value.Value) (int, error) {
	if v.Kind() != value.BoolKind {
		return v.ToInt()
	}
	if v.IsTrue() {
		return 1, nil
	}
	return 0, nil
}

// Title is the task's name with its variables in place or, where that fails, as it was written.
func (t *Task) Title() string {
	if t.Step.Title == nil {
		return t.Step.Name
	}
	title, err := t.Step.Title.Eval(t.Scope)
	if err != nil || !title.IsWhollyKnown() {
		return t.Step.Name
	}
	return t.evaluator.Env.Secrets.HideValue(title).Text()
}

// Topics evaluates what a task in YAML notifies.
func (t *Task) Topics() ([]string, error) {
	return optional(t, t.Step.Topics, nil, func(v value.Value) (topics []string, _ error) {
		for topic := range v.Leaves() {
			topics = append(topics, topic.Text())
		}
		return topics, nil
	})
}

// keyword evaluates, as text, the nearest of a keyword that steps inherit. It is "" when none has it.
func (t *Task) keyword(pick func(*playbook.Step) value.Expression) (string, error) {
	return optional(t, t.Step.Inherited(pick), "", func(v value.Value) (string, error) { return v.Text(), nil })
}
