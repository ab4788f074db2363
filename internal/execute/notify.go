package execute

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/event"
	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/task"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/vars"
)

// noteUse remembers where a task runs, since that is where its records are, also those of earlier runs.
func (j *job) noteUse(delegate *task.Task) {
	j.runsOn = delegate.Host
	if len(j.Step.Notify) > 0 {
		j.handlers().used[delegate.Host] = true
	}
}

// recordNotifications writes down the task's handlers on the machine that it is about to change.
func (j *job) recordNotifications(ctx context.Context, on *vars.Host) error {
	if len(j.Step.Notify) == 0 || j.executor.Check {
		return nil
	}
	dir, err := j.readRecords(ctx, on)
	if err != nil {
		return err
	}
	h, id := j.handlers(), j.executor.Inventory
	changes := []module.FileChange{{Op: transport.MakeDir, Path: dir.path}}
	var added []record
	for _, handler := range j.Step.Notify {
		if !slices.ContainsFunc(h.records, func(r record) bool { return r.handler == handler }) {
			r := record{handler, dir, id.recordName(handlerKey(j.Host.Name, handler))}
			added = append(added, r)
			changes = append(changes, module.FileChange{
				Op: transport.Write, Path: r.path(), Content: id.recordContent(j.Host.Name, handler), Mode: 0o600, HasMode: true,
			})
		}
	}
	if len(added) == 0 {
		return nil
	} else if err := (&host.Session{Machine: dir.machine}).Apply(ctx, changes...); err != nil {
		return fmt.Errorf("cannot record the notification, so the change was not made (see runner_state_dir): %w", err)
	}
	h.records, j.recorded = append(h.records, added...), append(j.recorded, added...)
	return nil
}

// settleNotifications returns a task's handlers if it has changed something, and takes back its records if it surely has not.
func (j *job) settleNotifications(o task.Outcome) (_ task.Outcome, notify []*playbook.Step) {
	h := j.handlers()
	switch status := o.Status(); {
	case status == event.Changed:
		h.doubtful = slices.DeleteFunc(h.doubtful, func(r record) bool { return slices.Contains(j.Step.Notify, r.handler) })
		return o.With(j.recordNotifications(j.ctx, j.runsOn)), j.Step.Notify
	case status == event.Unreachable || j.ctx.Err() != nil || len(j.recorded) == 0:
	case status == event.Failed && j.touched:
		// It may have got halfway, so the records stay for the next run, unless a rescue goes well.
		if j.Rescuable {
			h.doubtful = append(h.doubtful, j.recorded...)
		}
	default:
		return o.With(j.dropRecords(func(r record) bool { return slices.Contains(j.recorded, r) })), nil
	}
	return o, nil
}
