// Package task evaluates what one step says for one host: its conditions, its loop, its module's arguments, and
// how to connect. It touches no host, so the run, the look ahead and the offline walk all ask it the same questions.
package task

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/runner/runner/internal/eval"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vars"
)

// Options is the flags that variables and keywords override.
type Options struct {
	User, Connection, PrivateKey, Password string
	Become                                 bool
	BecomeUser, BecomePassword             string
	Kubeconfig, Context                    string
	Diff                                   bool
	Verbosity                              int
}

// Evaluator is what all tasks of one pass share.
type Evaluator struct {
	Env     *eval.Env
	Vars    *vars.Store
	Options Options
}

// Task is a step of any kind on one host, with the variables that it sees there. It lives on one goroutine.
type Task struct {
	Step  *playbook.Step
	Host  *vars.Host
	Scope *eval.Scope

	evaluator *Evaluator
	resolver  vars.Resolver
}

// At returns the task of the resolver's host and step.
func (e *Evaluator) At(resolver vars.Resolver) *Task {
	t := &Task{Step: resolver.Step, Host: resolver.Host, evaluator: e, resolver: resolver}
	t.Scope = e.Env.Scope(&t.resolver, varyingNames(resolver.Step)...)
	return t
}

// varyingNames lists the variables that may differ between the items and tries of one task.
func varyingNames(s *playbook.Step) []string {
	if s == nil || s.Task == nil {
		return nil
	}
	names := []string{"item", s.Register}
	if s.Module.Offline {
		names = slices.AppendSeq(append(names, "hostvars", "groups", "group_names"), maps.Keys(s.Args))
	}
	return names
}

// With returns the task with one more variable on top, such as item.
func (t *Task) With(name string, v value.Value) *Task {
	inner := *t
	inner.Scope = t.Scope.With(name, v)
	return &inner
}

// Again returns the task for another try, which reads files anew.
func (t *Task) Again() *Task {
	again := *t
	again.Scope = t.Scope.Again()
	return &again
}

// WithFacts returns the task with another source of facts.
func (t *Task) WithFacts(facts func(*vars.Host) (value.Value, error)) *Task {
	resolver := t.resolver
	resolver.Facts = facts
	return t.from(resolver)
}

func (t *Task) from(resolver vars.Resolver) *Task {
	other := &Task{Step: t.Step, Host: resolver.Host, evaluator: t.evaluator, resolver: resolver}
	other.Scope = t.Scope.From(&other.resolver)
	return other
}

// Sibling returns the same host's task for another step of the play.
func (t *Task) Sibling(step *playbook.Step) *Task {
	resolver := t.resolver
	resolver.Step = step
	return t.evaluator.At(resolver)
}

// Delegate returns the task as the host sees it that it runs on: itself, unless it has delegate_to.
func (t *Task) Delegate() (*Task, error) {
	if t.Step.Task == nil || t.Step.DelegateTo == nil {
		return t, nil
	}
	to, err := eval.As(t.Scope, t.Step.DelegateTo, func(to value.Value) (value.Value, error) { return to, nil })
	if err != nil || to.IsNull() {
		return t, err
	}
	resolver := t.resolver
	resolver.Host = t.evaluator.Vars.Host(to.Text())
	return t.from(resolver), nil
}

// When evaluates the condition of the step and of the blocks around it. As in Ansible, a block's holds for each of
// its tasks anew. That of a role, a phase or an include was decided once, on entering it.
func (t *Task) When() (bool, error) {
	var conditions []value.Expression
	for s := t.Step; s != nil && (s == t.Step || s.Kind == playbook.BlockStep); s = s.Parent {
		if s.When != nil {
			conditions = append(conditions, s.When)
		}
	}
	var unknown error
	for _, condition := range slices.Backward(conditions) {
		yes, err := t.Scope.Condition(condition)
		switch {
		case errors.Is(err, value.ErrUnknown):
			unknown = err
		case err != nil && unknown != nil:
			return false, value.Uncertain{Err: err}
		case !yes:
			return false, err
		}
	}
	return unknown == nil, unknown
}

// Items evaluates the task's loop.
func (t *Task) Items() ([]value.Value, error) {
	items, err := t.Scope.Items(t.Step.Loop)
	if err != nil {
		// A task that is skipped anyway may loop over what is not defined.
		if yes, errWhen := t.When(); !yes && errWhen == nil {
			return nil, nil
		}
	}
	return items, err
}

// Flag evaluates an optional attribute that is true or false.
func (t *Task) Flag(e value.Expression, byDefault bool) (bool, error) {
	if e == nil {
		return byDefault, nil
	}
	return t.Scope.Condition(e)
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
	count, delay = 3, 5*time.Second
	var errDelay error
	if s.Retries != nil {
		count, err = eval.As(t.Scope, s.Retries, value.Value.ToInt)
	}
	if s.Delay != nil {
		delay, errDelay = eval.As(t.Scope, s.Delay, value.Value.ToDuration)
	}
	return count, delay, errors.Join(err, errDelay)
}

// Timeout is 0 when the task has none.
func (t *Task) Timeout() (time.Duration, error) {
	if t.Step.Timeout == nil {
		return 0, nil
	}
	return eval.As(t.Scope, t.Step.Timeout, value.Value.ToDuration)
}
