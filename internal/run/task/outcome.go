package task

import (
	"context"
	"errors"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Outcome is how a task, or one item or try of it, ended.
type Outcome struct {
	module.Result
	Err                                    error
	Skipped, Unpredictable, Ignored, NoLog bool
	IgnoredUnreachable                     bool
	// OutOfTries says that until has never held, which in YAML makes the result say failed even where the task has not.
	OutOfTries bool
	// Items holds the registered result of each item. It is non-nil for a loop.
	Items []value.Value
	// causes holds the error that has failed the task, or a line for each item that has failed.
	causes []string
}

// Skip is the outcome of a step whose condition does not hold.
func Skip() Outcome { return Outcome{Skipped: true} }

// Skipped is Skip, right after When. In YAML, the result names the condition.
func (t *Task) Skipped() Outcome {
	o := Skip()
	if condition := t.view().LastFalse(); t.Step.Dialect.Results.Sparse && condition != nil {
		o.SetAll(map[string]value.Value{"false_condition": condition.Raw(), "skip_reason": value.String("Conditional result was False")})
	}
	return o
}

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
	o.causes = []string{err.Error()}
	if o.Changed && o.Msg != "" {
		o.Msg += "\n" + err.Error()
	} else {
		o.Msg = err.Error()
	}
	return o
}

// Cause is the part of Msg that says why a task failed. The rest tells what it, or the other items of its loop, did.
func (o *Outcome) Cause() string { return strings.Join(o.causes, "\n") }

// KeepModuleMessage keeps Msg in the registered result as it is now, before the engine adds words of its own.
func (o *Outcome) KeepModuleMessage() {
	if _, has := o.Values["msg"]; !has && o.Msg != "" {
		o.SetText("msg", o.Msg)
	}
}

// Status is how the outcome is reported.
func (o *Outcome) Status() event.Status {
	switch {
	case transport.IsUnreachable(o.Err) && !o.IgnoredUnreachable:
		return event.Unreachable
	case o.Failed && (o.Ignored || o.IgnoredUnreachable):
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
