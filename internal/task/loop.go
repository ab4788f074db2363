package task

import (
	"cmp"
	"context"
	"maps"
	"strings"

	"github.com/runner/runner/internal/transport"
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
	}
	sum := loopSum{Outcome: Outcome{Skipped: true, Items: make([]value.Value, 0, len(items))}}
	for i := 0; i < len(items) && err == nil && !transport.IsUnreachable(sum.Err); i++ {
		sum.add(t, items[i], do(t.With("item", items[i]), items[i+1:]))
		err = ctx.Err()
	}
	sum.Msg, sum.Output = strings.Join(sum.messages, "\n"), strings.Join(sum.outputs, "\n")
	return sum.With(err)
}

type loopSum struct {
	Outcome
	messages, outputs []string
}

func (sum *loopSum) add(t *Task, item value.Value, one Outcome) {
	fields := one.fields(t.Step)
	fields["item"] = item
	sum.Items = append(sum.Items, value.Object(fields))
	sum.Diffs = append(sum.Diffs, one.Diffs...)
	sum.Warnings = append(sum.Warnings, one.Warnings...)
	sum.Changed = sum.Changed || one.Changed
	sum.Failed = sum.Failed || one.Failed
	sum.Show = sum.Show || one.Show
	sum.NoLog = sum.NoLog || one.NoLog
	sum.Skipped = sum.Skipped && one.Skipped
	sum.Unpredictable = sum.Unpredictable || one.Unpredictable
	if one.Failed {
		sum.Err, sum.Ignored = cmp.Or(one.Err, sum.Err), one.Ignored
	}
	if one.Failed && one.Output != "" {
		sum.outputs = append(sum.outputs, one.Output)
	}
	if len(one.Facts) > 0 && sum.Facts == nil {
		sum.Facts = map[string]value.Value{}
	}
	maps.Copy(sum.Facts, one.Facts)
	switch {
	case one.Show:
		sum.messages = append(sum.messages, one.Msg)
	case one.Failed || one.Changed || one.Unpredictable:
		label := itemLabel(t.evaluator.Env.Secrets.HideValue(item))
		sum.messages = append(sum.messages, strings.TrimSuffix(label+": "+one.Msg, ": "))
	}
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
