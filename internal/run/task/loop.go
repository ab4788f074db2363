package task

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strings"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/value"
)

// Each calls do for the task, or for each item of its loop, and sums up. rest holds the items that follow.
func (t *Task) Each(ctx context.Context, do func(item *Task, rest []value.Value) Outcome) Outcome {
	if t.Step.Loop == nil {
		return do(t, nil)
	}
	items, err := t.Items()
	if err != nil {
		return Failure(err)
	} else if items == nil && t.Step.Ansible && t.skipsWholeLoop() {
		return t.Skipped()
	}
	sum := loopSum{Outcome: Outcome{Skipped: true, Items: make([]value.Value, 0, len(items))}}
	turns, err := t.turns(items)
	for i, stop := 0, false; i < len(items) && err == nil && !stop && (!transport.IsUnreachable(sum.Err) || sum.IgnoredUnreachable); i++ {
		if i > 0 && !t.resolver.Offline && pause.For(ctx, turns.pause) != nil {
			err = ctx.Err()
			break
		}
		item := t.turnOf(turns.variables(i))
		if t.Step.Ansible && t.Step.Register != "" && i > 0 {
			item = item.With(t.Step.Register, sum.Items[i-1])
		}
		one := do(item, items[i+1:])
		sum.add(item, one)
		// An item that may be the last is walked as if it were not.
		if stop, err = item.FlagAfter(&one, t.Step.LoopControl.BreakWhen, false); t.resolver.Offline && errors.Is(err, value.ErrUnknown) {
			err = nil
		}
		err = cmp.Or(ctx.Err(), err)
	}
	sum.Msg, sum.Output = strings.Join(sum.messages, "\n"), strings.Join(sum.outputs, "\n")
	return sum.With(err)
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
}

func (sum *loopSum) add(t *Task, one Outcome) {
	item := t.turn[t.Step.LoopVar()]
	if one.isWhollyUnknown(t.Step) {
		sum.Items = append(sum.Items, value.Unknown())
	} else {
		fields := one.fields(t.Step)
		maps.Copy(fields, t.turn)
		sum.Items = append(sum.Items, value.Object(fields))
	}
	sum.Diffs = append(sum.Diffs, one.Diffs...)
	sum.Warnings = append(sum.Warnings, one.Warnings...)
	mayIgnore := !sum.Failed || sum.Ignored || !t.Step.Ansible
	sum.Changed = sum.Changed || one.Changed
	sum.Failed = sum.Failed || one.Failed
	sum.Show = sum.Show || one.Show
	sum.NoLog = sum.NoLog || one.NoLog
	sum.Skipped = sum.Skipped && one.Skipped
	sum.Unpredictable = sum.Unpredictable || one.Unpredictable
	if one.Failed {
		sum.Err, sum.Ignored, sum.IgnoredUnreachable = cmp.Or(one.Err, sum.Err), one.Ignored && mayIgnore, one.IgnoredUnreachable
	}
	if one.Failed && one.Output != "" {
		sum.outputs = append(sum.outputs, one.Output)
	}
	addTo(&sum.Facts, one.Facts)
	addTo(&sum.HostFacts, one.HostFacts)
	addTo(&sum.Definitions, one.Definitions)
	switch {
	case one.Show:
		sum.messages = append(sum.messages, one.Msg)
	case one.Failed || one.Changed || one.Unpredictable:
		if written := t.Step.LoopControl.Label; written != nil {
			item, _ = written.Eval(t.Scope)
		}
		label := itemLabel(t.evaluator.Env.Secrets.HideValue(item))
		sum.messages = append(sum.messages, strings.TrimSuffix(label+": "+one.Msg, ": "))
	}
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
