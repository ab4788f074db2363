package task

import (
	"errors"
	"maps"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Value is what register stores for a step, which may be nil. What cannot be predicted is unknown, and so is all that is computed from it.
func (o *Outcome) Value(s *playbook.Step) value.Value {
	if o.isWhollyUnknown(s) {
		return value.Unknown()
	}
	return value.Object(o.fields(s))
}

// isWhollyUnknown says that not even the keys of the result can be told. In YAML, which there are depends on how the task went.
func (o *Outcome) isWhollyUnknown(s *playbook.Step) bool {
	return o.Unpredictable && o.Items == nil && s != nil && s.Task != nil && (s.Dialect.Results.Sparse || s.Module.OpenResults)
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
	if s == nil {
		return fields
	}
	if s.Dialect.Results.Sparse {
		o.makeSparse(fields)
	} else if s.Task != nil && s.IgnoreUnreachable != nil {
		fields["unreachable"] = value.Bool(o.IgnoredUnreachable)
	}
	if o.Unpredictable && s.Task != nil {
		for _, key := range o.unknownKeys(s) {
			fields[key] = value.Unknown()
		}
	}
	return fields
}

// unknownKeys lists what a result that cannot be predicted will have.
func (o *Outcome) unknownKeys(s *playbook.Step) []string {
	keys := append([]string{"changed", "failed", "msg", "attempts"}, s.Module.Results...)
	if !o.Skipped || s.Dialect.Results.Sparse {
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
	return keys
}

// makeSparse leaves out the keys that Ansible's results lack, and adds those that only they have.
func (o *Outcome) makeSparse(fields map[string]value.Value) {
	o.setModuleMessage(fields)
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
	if transport.IsUnreachable(o.Err) {
		fields["unreachable"] = value.Bool(true)
		delete(fields, "failed")
		return
	}
	if isLoop {
		o.summarizeLoop(fields)
	}
}

func (o *Outcome) setModuleMessage(fields map[string]value.Value) {
	own, has := o.Values["msg"]
	problem, isProblem := errors.AsType[*source.Problem](o.Err)
	switch {
	case isProblem && errors.Is(problem, errUnknownArgument):
		fields["msg"] = value.String(problem.Summary)
	case has && (o.Err == nil || o.Msg == ""):
		fields["msg"] = own
	case o.Msg == "" || o.Show && !o.Failed:
		delete(fields, "msg")
	}
}

func (o *Outcome) summarizeLoop(fields map[string]value.Value) {
	switch {
	case len(o.Items) == 0:
		fields["skipped_reason"] = value.String("No items in the list")
	case o.Failed:
		fields["msg"] = value.String("One or more items failed")
	case o.Skipped:
		fields["msg"] = value.String("All items skipped")
	default:
		fields["msg"] = value.String("All items completed")
	}
}
