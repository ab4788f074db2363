package task

import (
	"context"
	"errors"
	"maps"

	"github.com/runner/runner/internal/event"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

// Outcome is how a task, or one item or try of it, ended.
type Outcome struct {
	module.Result
	Err                                    error
	Skipped, Unpredictable, Ignored, NoLog bool
	// Items holds the registered result of each item. It is non-nil for a loop.
	Items []value.Value
}

// Skip is the outcome of a step whose condition does not hold.
func Skip() Outcome { return Outcome{Skipped: true} }

// CannotPredict is the outcome of a task whose result a check cannot tell.
func CannotPredict(why string) Outcome {
	return Outcome{Result: module.Result{Msg: "cannot predict: " + why}, Skipped: true, Unpredictable: true}
}

// Failure is the outcome of an error.
func Failure(err error) Outcome { return Outcome{}.With(err) }

// With marks the outcome as failed by err, if there is one.
func (o Outcome) With(err error) Outcome {
	switch {
	case err == nil:
		return o
	case errors.Is(err, value.ErrUnknown):
		return CannotPredict("it needs a result that only a real run has")
	case errors.Is(err, source.ErrPending):
		return CannotPredict(err.Error())
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	o.Failed, o.Err = true, err
	if o.Changed && o.Msg != "" {
		o.Msg += "\n" + err.Error()
	} else {
		o.Msg = err.Error()
	}
	return o
}

// Status is how the outcome is reported.
func (o *Outcome) Status() event.Status {
	switch {
	case transport.IsUnreachable(o.Err):
		return event.Unreachable
	case o.Failed && o.Ignored:
		return event.Ignored
	case o.Failed:
		return event.Failed
	case o.Changed:
		return event.Changed
	case o.Skipped:
		return event.Skipped
	}
	return event.OK
}

// Value is what register stores for a step, which may be nil. What cannot be predicted is unknown, and so is all that is computed from it.
func (o *Outcome) Value(s *playbook.Step) value.Value { return value.Object(o.fields(s)) }

func (o *Outcome) fields(s *playbook.Step) map[string]value.Value {
	fields := make(map[string]value.Value, len(o.Values)+6)
	maps.Copy(fields, o.Values)
	fields["changed"] = value.Bool(o.Changed)
	fields["failed"] = value.Bool(o.Failed)
	fields["skipped"] = value.Bool(o.Skipped)
	fields["msg"] = value.String(o.Msg)
	if o.Items != nil {
		fields["results"] = value.List(o.Items...)
	}
	if o.Unpredictable && s != nil && s.Task != nil {
		keys := append([]string{"changed", "failed", "msg", "attempts"}, s.Module.Results...)
		if !o.Skipped {
			keys = append(keys, "skipped")
		}
		if s.Loop != nil && o.Items == nil {
			keys = append(keys, "results")
		}
		for _, key := range keys {
			fields[key] = value.Unknown()
		}
	}
	return fields
}

// Variables is what a task's outcome gives its host: its facts, and its result under the registered name.
func (t *Task) Variables(o *Outcome) map[string]value.Value {
	if t.Step.Register == "" {
		return o.Facts
	}
	variables := make(map[string]value.Value, len(o.Facts)+1)
	maps.Copy(variables, o.Facts)
	// What a host has printed may hold a secret that it was given.
	variables[t.Step.Register] = t.evaluator.Env.Secrets.Recognize(o.Value(t.Step))
	return variables
}

// RegisterSkipped gives the tasks below a step that the host does not enter their registered results.
func (t *Task) RegisterSkipped(o Outcome) {
	if len(t.Step.Registers) == 0 {
		return
	} else if skipped := Skip(); !o.Unpredictable {
		t.Host.Set(skipped.Value(nil), t.Step.Registers...)
	} else {
		t.Host.Set(value.Unknown(), t.Step.Registers...)
	}
}
