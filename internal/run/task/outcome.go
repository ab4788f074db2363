package task

import (
	"context"
	"errors"
	"maps"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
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
}

// Skip is the outcome of a step whose condition does not hold.
func Skip() Outcome { return Outcome{Skipped: true} }

// Skipped is Skip, right after When. In YAML, the result names the condition.
func (t *Task) Skipped() Outcome {
	o := Skip()
	if condition := t.Scope.LastFalse(); t.Step.Ansible && condition != nil {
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

// Value is what register stores for a step, which may be nil. What cannot be predicted is unknown, and so is all that is computed from it.
func (o *Outcome) Value(s *playbook.Step) value.Value {
	if o.isWhollyUnknown(s) {
		return value.Unknown()
	}
	return value.Object(o.fields(s))
}

// isWhollyUnknown says that not even the keys of the result can be told. In YAML, which there are depends on how the task went.
func (o *Outcome) isWhollyUnknown(s *playbook.Step) bool {
	return o.Unpredictable && o.Items == nil && s != nil && s.Task != nil && (s.Ansible || s.Module.OpenResults)
}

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
	if s != nil && s.Ansible {
		o.asAnsible(fields)
	} else if s != nil && s.Task != nil && s.IgnoreUnreachable != nil {
		fields["unreachable"] = value.Bool(o.IgnoredUnreachable)
	}
	if o.Unpredictable && s != nil && s.Task != nil {
		keys := append([]string{"changed", "failed", "msg", "attempts"}, s.Module.Results...)
		if !o.Skipped || s.Ansible {
			keys = append(keys, "skipped")
		}
		if s.Async != nil {
			keys = append(keys, "ansible_job_id", "results_file", "started", "finished")
		}
		if s.IgnoreUnreachable != nil {
			keys = append(keys, "unreachable")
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

// asAnsible leaves out the keys that Ansible's results lack, since playbooks ask whether they are defined.
func (o *Outcome) asAnsible(fields map[string]value.Value) {
	if own, has := o.Values["msg"]; has && (o.Err == nil || o.Msg == "") {
		fields["msg"] = own
	} else if o.Msg == "" || o.Show && !o.Failed {
		delete(fields, "msg")
	}
	if problem, ok := errors.AsType[*source.Problem](o.Err); ok && errors.Is(problem, errUnknownArgument) {
		fields["msg"] = value.String(problem.Summary)
	}
	if len(o.Warnings) > 0 {
		fields["warnings"] = value.Strings(o.Warnings)
	}
	if o.OutOfTries {
		fields["failed"] = value.Bool(true)
	}
	isLoop := o.Items != nil
	if !o.Skipped && !isLoop {
		delete(fields, "skipped")
	}
	if !o.Failed && (o.Skipped || isLoop) {
		delete(fields, "failed")
	}
	switch {
	case transport.IsUnreachable(o.Err):
		fields["unreachable"] = value.Bool(true)
		delete(fields, "failed")
	case isLoop && len(o.Items) == 0:
		fields["skipped_reason"] = value.String("No items in the list")
	case isLoop && o.Failed:
		fields["msg"] = value.String("One or more items failed")
	case isLoop && o.Skipped:
		fields["msg"] = value.String("All items skipped")
	case isLoop:
		fields["msg"] = value.String("All items completed")
	}
}
