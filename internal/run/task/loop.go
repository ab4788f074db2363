package task

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value"
)

// Each calls do for the task, or for each item of its loop, and sums up. rest holds the items that follow.
func (t *Task) Each(ctx context.Context, do func(item *Task, rest []value.Value) Outcome) Outcome {
	if t.Step.Loop == nil {
		return t.applyNoLog(do(t, nil))
	}
	items, err := t.Items()
	if err != nil {
		return t.applyNoLog(Failure(err))
	}
	if items == nil && t.Step.Dialect.Results.Sparse && t.skipsWholeLoop() {
		return t.applyNoLog(t.Skipped())
	}
	sum := loopSum{Outcome: Outcome{Skipped: true, Items: make([]value.Value, 0, len(items))}}
	err = t.loop(ctx, items, &sum, do)
	sum.Msg = strings.Join(sum.messages, "\n")
	sum.Output = strings.Join(sum.outputs, "\n")
	return sum.With(err)
}

func (t *Task) applyNoLog(o Outcome) Outcome {
	o.NoLog = t.HidesOutput()
	return o
}

func (t *Task) loop(ctx context.Context, items []value.Value, sum *loopSum, do func(*Task, []value.Value) Outcome) error {
	turns, err := t.turns(items)
	if err != nil {
		return err
	}
	for i := range items {
		if i > 0 && !t.resolver.Offline && pause.For(ctx, turns.pause) != nil {
			return ctx.Err()
		}
		item := t.turnOf(turns.variables(i))
		if t.Step.Dialect.Results.LastItemDecides && t.Step.Register != "" && i > 0 {
			item = item.With(t.Step.Register, sum.Items[i-1])
		}
		one := item.applyNoLog(do(item, items[i+1:]))
		sum.add(item, one)
		stop, err := item.breaksLoop(&one)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if stop || err != nil || sum.Status() == event.Unreachable {
			return err
		}
	}
	return nil
}

func (t *Task) breaksLoop(o *Outcome) (bool, error) {
	stop, err := t.FlagAfter(o, t.Step.LoopControl.BreakWhen, false)
	// An item that may be the last is walked as if it were not.
	if t.resolver.Offline && errors.Is(err, value.ErrUnknown) {
		return false, nil
	}
	return stop, err
}

// skipsWholeLoop tells a loop that cannot be evaluated, in a task that is skipped anyway, from one that is empty.
func (t *Task) skipsWholeLoop() bool {
	if _, err := t.Scope.Items(t.Step.Loop); err == nil {
		return false
	}
	yes, _ := t.When()
	return !yes
}

type loopSum struct {
	Outcome
	messages, outputs []string
	// size is that of the items' results so far.
	size int
}

func (sum *loopSum) add(t *Task, one Outcome) {
	sum.addResult(t, one)
	sum.Diffs = append(sum.Diffs, one.Diffs...)
	sum.Warnings = append(sum.Warnings, one.Warnings...)
	if one.Failed {
		sum.addFailure(t, one)
	}
	sum.Changed = sum.Changed || one.Changed
	sum.Show = sum.Show || one.Show
	sum.NoLog = sum.NoLog || one.NoLog
	sum.Skipped = sum.Skipped && one.Skipped
	sum.Unpredictable = sum.Unpredictable || one.Unpredictable
	addTo(&sum.Facts, one.Facts)
	addTo(&sum.HostFacts, one.HostFacts)
	addTo(&sum.Definitions, one.Definitions)
	switch {
	case one.Show:
		sum.messages = append(sum.messages, one.Msg)
	case one.Failed || one.Changed || one.Unpredictable:
		sum.messages = append(sum.messages, t.labelled(one.Msg))
	}
}

// addResult leaves out the facts of further items once results that are only shown have outgrown the limit of a value.
// Where set_fact makes a list grow, each item would repeat all of it.
func (sum *loopSum) addResult(t *Task, one Outcome) {
	result := t.itemResult(one)
	sum.size += result.Size()
	if sum.size > value.MaxSize && t.Step.Register == "" && t.Step.Module.SetsVariables && result.IsMap() {
		fields := result.Edit()
		fields.Delete(value.String("ansible_facts"))
		result = fields.Value()
	}
	sum.Items = append(sum.Items, result)
}

func (sum *loopSum) addFailure(t *Task, one Outcome) {
	mayIgnore := !sum.Failed || sum.Ignored || !t.Step.Dialect.Results.LastItemDecides
	sum.Failed = true
	sum.Err = cmp.Or(one.Err, sum.Err)
	sum.Ignored = one.Ignored && mayIgnore
	sum.IgnoredUnreachable = one.IgnoredUnreachable
	sum.causes = append(sum.causes, t.labelled(cmp.Or(one.Cause(), one.Msg)))
	if one.Output != "" {
		sum.outputs = append(sum.outputs, one.Output)
	}
}

// itemResult is an entry of a loop's results.
func (t *Task) itemResult(o Outcome) value.Value {
	if o.isWhollyUnknown(t.Step) {
		return value.Unknown()
	}
	fields := o.fields(t.Step)
	maps.Copy(fields, t.turn)
	return value.Object(fields)
}

// labelled puts the item's label before a message.
func (t *Task) labelled(message string) string {
	item := t.turn[t.Step.LoopVar()]
	if written := t.Step.LoopControl.Label; written != nil {
		item, _ = written.Eval(t.Scope)
	}
	label := itemLabel(t.evaluator.Env.Secrets.HideValue(item))
	if message == "" {
		return label
	}
	return label + ": " + message
}

func addTo[M ~map[string]V, V any](into *M, more M) {
	if len(more) > 0 && *into == nil {
		*into = M{}
	}
	maps.Copy(*into, more)
}

// itemLabel names an item in a loop's message: by itself, by what usually names a map, or by the start of its JSON.
func itemLabel(item value.Value) string {
	if item.IsScalar() {
		return item.Text()
	}
	for _, key := range []string{"key", "name", "path", "dest"} {
		if label := item.Field(key); label.IsScalar() {
			return label.Text()
		}
	}
	const most = 60
	text := []rune(item.JSON())
	if len(text) > most {
		return string(text[:most]) + "…"
	}
	return string(text)
}
