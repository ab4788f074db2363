package task

import (
	"errors"
	"time"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// turns is a loop with its loop_control evaluated.
type turns struct {
	step     *playbook.Step
	items    []value.Value
	pause    time.Duration
	extended bool
	// all is ansible_loop.allitems, or null.
	all value.Value
}

func (t *Task) turns(items []value.Value) (turns, error) {
	control, loop := &t.Step.LoopControl, turns{step: t.Step, items: items}
	var errPause, errExtended error
	loop.pause, errPause = optional(t, control.Pause, 0, value.Value.ToDuration)
	loop.extended, errExtended = t.Flag(control.Extended, false)
	all, err := t.Flag(control.AllItems, true)
	if all && loop.extended {
		loop.all = value.List(items...)
	}
	return loop, errors.Join(errPause, errExtended, err)
}

// variables is what the item at i adds to the task's variables and to its result.
func (l *turns) variables(i int) map[string]value.Value {
	name, index, count := l.step.LoopVar(), l.step.LoopControl.IndexVar, len(l.items)
	variables := map[string]value.Value{name: l.items[i]}
	if l.step.Dialect.Values.AllMagic {
		variables["ansible_loop_var"] = value.String(name)
	}
	if index != "" {
		variables[index], variables["ansible_index_var"] = value.Int(i), value.String(index)
	}
	if !l.extended {
		return variables
	}
	loop := map[string]value.Value{
		"index": value.Int(i + 1), "index0": value.Int(i), "first": value.Bool(i == 0), "last": value.Bool(i == count-1),
		"length": value.Int(count), "revindex": value.Int(count - i), "revindex0": value.Int(count - i - 1),
	}
	if !l.all.IsNull() {
		loop["allitems"] = l.all
	}
	if i > 0 {
		loop["previtem"] = l.items[i-1]
	}
	if i+1 < count {
		loop["nextitem"] = l.items[i+1]
	}
	variables["ansible_loop"] = value.Object(loop)
	return variables
}

func (t *Task) turnOf(variables map[string]value.Value) *Task {
	inner := *t
	inner.Scope, inner.turn = t.Scope.WithAll(variables), variables
	inner.delegate = nil
	return &inner
}

// Item returns the task for an item whose place in the loop is not known.
func (t *Task) Item(item value.Value) *Task {
	variables := map[string]value.Value{t.Step.LoopVar(): item}
	if t.Step.Dialect.Values.AllMagic {
		variables["ansible_loop_var"] = value.String(t.Step.LoopVar())
	}
	if index := t.Step.LoopControl.IndexVar; index != "" {
		variables[index], variables["ansible_index_var"] = value.Unknown(), value.String(index)
	}
	if t.Step.LoopControl.Extended != nil {
		variables["ansible_loop"] = value.Unknown()
	}
	return t.turnOf(variables)
}
