// Package task evaluates what one step says for one host: its conditions, its loop, its module's arguments, and
// how to connect. It touches no host, so the run, the look ahead and the offline walk all ask it the same questions.
package task

import (
	"errors"
	"maps"
	"slices"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Options is the flags that variables and keywords override.
type Options struct {
	User, Connection, PrivateKey, Password    string
	Become                                    bool
	BecomeUser, BecomePassword                string
	Kubeconfig, Context                       string
	Diff                                      bool
	Verbosity                                 int
	BecomeMethod, SSHCommonArgs, SSHExtraArgs string
	// HasTimeout says that a flag or ansible.cfg has set the connections' timeout.
	HasTimeout bool
	// These come from ansible.cfg.
	Port, BecomeExe, BecomeFlags, SSHArgs, Interpreter string
}

// Evaluator is what all tasks of one pass share.
type Evaluator struct {
	Env     *eval.Env
	Vars    *vars.Store
	Options Options
	// Ask puts a question to the user. It is nil without a terminal.
	Ask func(question string, secret bool) (string, error)
	// Jobs holds the tasks that async has left running.
	Jobs module.Jobs
}

// Task is a step of any kind on one host, with the variables that it sees there. It lives on one goroutine.
type Task struct {
	Step  *playbook.Step
	Host  *vars.Host
	Scope *eval.Scope

	evaluator *Evaluator
	resolver  vars.Resolver
	// turn holds the variables of the loop's current item.
	turn map[string]value.Value
	// undo is shared by the items of a loop. delegate is set once delegate_to has been evaluated, as it may draw anew.
	undo     *vars.Undo
	delegate *Task
	// delegateView is what view has made of the scope viewOf.
	delegateView, viewOf *eval.Scope
}

// At returns the task of the resolver's host and step.
func (e *Evaluator) At(resolver vars.Resolver) *Task {
	t := &Task{Step: resolver.Step, Host: resolver.Host, evaluator: e, resolver: resolver, undo: &vars.Undo{}}
	t.Scope = e.Env.Scope(&t.resolver, varyingNames(resolver.Step)...)
	return t
}

// varyingNames lists the variables that may differ between the items and tries of one task.
func varyingNames(s *playbook.Step) []string {
	if s == nil || s.Task == nil {
		return nil
	}
	names := []string{s.LoopVar(), s.Register}
	if s.Loop != nil {
		names = append(names, s.LoopControl.IndexVar, "ansible_loop", "ansible_loop_var", "ansible_index_var")
	}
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
	again.delegate = nil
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
	return t.evaluator.At(resolver).WithContext(t.Scope.Context())
}

// Delegate returns the task as the host sees it that it runs on: itself, unless it has delegate_to.
func (t *Task) Delegate() (*Task, error) {
	if t.Step.Task == nil || t.Step.DelegateTo == nil {
		return t, nil
	}
	if t.delegate != nil {
		return t.delegate, nil
	}
	to, err := eval.As(t.Scope, t.Step.DelegateTo, func(to value.Value) (value.Value, error) { return to, nil })
	if err != nil || to.IsNull() {
		return t, err
	}
	if to.Text() == "" {
		return t, source.Errorf(t.Step.DelegateTo.Where(), "delegate_to is empty", "Name a host, or use omit.")
	}
	resolver := t.resolver
	resolver.Host = t.evaluator.Vars.Host(to.Text())
	t.delegate = t.from(resolver)
	return t.delegate, nil
}

// When evaluates the condition of the step and of the blocks around it. As in Ansible, a block's holds for each of
// its tasks anew, and so does that of a role in YAML. That of a role in HCL, a phase or an include was decided once, on entering it.
func (t *Task) When() (bool, error) {
	var unknown error
	for _, condition := range slices.Backward(t.conditions()) {
		yes, err := t.view().Condition(condition)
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

// conditions starts with the step's own.
func (t *Task) conditions() (all []value.Expression) {
	if t.Step.When != nil {
		all = append(all, t.Step.When)
	}
	for s := t.Step.Parent; s != nil && (s.Kind == playbook.BlockStep || s.Dialect.Roles.Inline); s = s.Parent {
		if s.When != nil && s.Kind != playbook.IncludeStep {
			all = append(all, s.When)
		}
	}
	return all
}

// Items evaluates the task's loop. A task that is skipped anyway may loop over what is not defined.
func (t *Task) Items() ([]value.Value, error) {
	items, err := t.Scope.Items(t.Step.Loop)
	if err == nil {
		return items, nil
	}
	asked := t
	if errors.Is(err, errors.ErrUnsupported) {
		// Ansible would have items here, so a condition that reads one cannot tell.
		asked = t.Item(value.Unknown())
	}
	if yes, errWhen := asked.When(); !yes && errWhen == nil {
		return nil, nil
	}
	return items, err
}
