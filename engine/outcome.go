package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

// outcome is how a task, or one item or try of it, ended.
type outcome struct {
	modules.Result
	err                                    error
	skipped, unpredictable, ignored, noLog bool
	// items is non-nil for a loop.
	items []cty.Value
}

func skipped(why string) outcome { return outcome{Result: modules.Result{Msg: why}, skipped: true} }

func cannotPredict(why string) outcome {
	o := skipped("cannot predict: " + why)
	o.unpredictable = true
	return o
}

func failure(err error) outcome { return outcome{}.with(err) }

// with marks the outcome as failed by err, if there is one.
func (o outcome) with(err error) outcome {
	switch {
	case err == nil:
		return o
	case errors.Is(err, value.ErrUnknown):
		return cannotPredict("it needs a result that only a real run has")
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	o.Failed, o.err = true, err
	if o.Changed && o.Msg != "" {
		o.Msg += "\n" + err.Error()
	} else {
		o.Msg = err.Error()
	}
	return o
}

// hasResult is false when the module never got to do its work, so that failed_when has nothing to overrule.
func (o outcome) hasResult() bool {
	mistake := errors.As(o.err, new(*source.Problem))
	return !o.skipped && !mistake && !transport.IsUnreachable(o.err) && !errors.Is(o.err, errTimeout) &&
		!errors.Is(o.err, transport.ErrBecome)
}

func (o outcome) status() Status {
	switch {
	case transport.IsUnreachable(o.err):
		return Unreachable
	case o.Failed && o.ignored:
		return Ignored
	case o.Failed:
		return Failed
	case o.Changed:
		return Changed
	case o.skipped:
		return Skipped
	}
	return OK
}

// value is what register stores. What cannot be predicted is unknown, and so is all that is computed from it.
func (o outcome) value(s *playbook.Step) cty.Value {
	fields := make(map[string]cty.Value, len(o.Values)+5)
	maps.Copy(fields, o.Values)
	fields["changed"] = cty.BoolVal(o.Changed)
	fields["failed"] = cty.BoolVal(o.Failed)
	fields["skipped"] = cty.BoolVal(o.skipped)
	fields["msg"] = cty.StringVal(o.Msg)
	if o.items != nil {
		fields["results"] = cty.TupleVal(o.items)
	}
	if o.unpredictable && s != nil && s.Task != nil {
		keys := append([]string{"changed", "failed", "msg", "attempts"}, s.Module.Results...)
		if !o.skipped {
			keys = append(keys, "skipped")
		}
		if s.Loop != nil && o.items == nil {
			keys = append(keys, "results")
		}
		for _, key := range keys {
			fields[key] = cty.DynamicVal
		}
	}
	return cty.ObjectVal(fields)
}

// add takes one item's outcome into a loop's.
func (o *outcome) add(s *playbook.Step, item cty.Value, one outcome) {
	fields := value.Fields(one.value(s))
	fields["item"] = item
	o.items = append(o.items, cty.ObjectVal(fields))
	o.Diffs = append(o.Diffs, one.Diffs...)
	o.Changed = o.Changed || one.Changed
	o.Failed = o.Failed || one.Failed
	o.Show = o.Show || one.Show
	o.noLog = o.noLog || one.noLog
	o.skipped = o.skipped && one.skipped
	o.unpredictable = o.unpredictable || one.unpredictable
	if one.Failed {
		o.err, o.ignored = cmp.Or(one.err, o.err), one.ignored
	}
	if len(one.Facts) > 0 && o.Facts == nil {
		o.Facts = map[string]cty.Value{}
	}
	maps.Copy(o.Facts, one.Facts)
	label := value.Text(item)
	if key, err := value.Step(item, cty.StringVal("key"), ""); err == nil && key.IsKnown() {
		label = value.Text(key)
	} else if !item.Type().IsPrimitiveType() {
		label = "item " + strconv.Itoa(len(o.items))
	}
	switch {
	case one.Show:
		o.Msg += "\n" + one.Msg
	case one.Failed || one.Changed || one.unpredictable:
		o.Msg += "\n" + strings.TrimSuffix(label+": "+one.Msg, ": ")
	}
	o.Msg = strings.TrimPrefix(o.Msg, "\n")
}
