package execute

import (
	"context"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
)

// notifications is what a task notifies if it changes something.
type notifications struct {
	handlersToRun []*playbook.Step
	topics        []string
	// unanswered is the error of a topic that has no handler. As in Ansible, it counts only if the task changes something.
	unanswered error
}

// findHandlers adds what one item of the task notifies.
func (j *job) findHandlers(item *task.Task) error {
	if j.Step.Topics == nil {
		j.handlersToRun = j.Step.Notify
		return nil
	}
	topics, err := item.Topics()
	for _, topic := range topics {
		if slices.Contains(j.topics, topic) {
			continue
		}
		found := playbook.Notified(j.Batch.Handlers(), topic)
		if len(found) == 0 {
			j.unanswered = playbook.UnknownHandler(j.Batch.Handlers(), topic, j.Step.NotifyWhere)
		}
		j.topics, j.handlersToRun = append(j.topics, topic), append(j.handlersToRun, found...)
	}
	return err
}

// noteUse remembers where a task runs, since that is where its records are, also those of earlier runs.
func (j *job) noteUse(delegate *task.Task) {
	j.runsOn = delegate.Host
	if len(j.handlersToRun) > 0 {
		j.handlers().used[delegate.Host] = true
	}
}

// recordNotifications writes down the task's handlers on the machine that it is about to change.
// Ansible keeps no such record, so a task in YAML does without one where it cannot be written.
func (j *job) recordNotifications(ctx context.Context, on *vars.Host) error {
	if len(j.handlersToRun) == 0 || j.executor.Check {
		return nil
	}
	err := j.writeRecords(ctx, on)
	if err != nil && j.Step.Ansible && ctx.Err() == nil {
		j.executor.Say(event.Warning, "Notified handlers will not outlast a failed run, as they cannot be recorded. See runner_state_dir.")
		return nil
	}
	return err
}

func (j *job) writeRecords(ctx context.Context, on *vars.Host) error {
	dir, err := j.readRecords(ctx, on)
	if err != nil {
		return err
	}
	h, id := j.handlers(), j.executor.Inventory
	changes := []module.FileChange{{Op: transport.MakeDir, Path: dir.path}}
	var added []record
	for _, handler := range j.handlersToRun {
		if !slices.ContainsFunc(h.records, func(r record) bool { return playbook.IsSameHandler(r.handler, handler) }) {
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
		h.doubtful = slices.DeleteFunc(h.doubtful, func(r record) bool { return slices.Contains(j.handlersToRun, r.handler) })
		if j.unanswered != nil && !j.executor.Tasks.Vars.Playbook().MayLackHandlers {
			o.Ignored = false
			return o.With(j.unanswered), nil
		} else if j.unanswered != nil {
			o.Warnings = append(o.Warnings, j.unanswered.Error())
		}
		if j.touched || !j.Step.Ansible {
			o = o.With(j.recordNotifications(j.ctx, j.runsOn))
		}
		return o, j.handlersToRun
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
