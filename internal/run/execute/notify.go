package execute

import (
	"context"
	"errors"
	"slices"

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
		j.topics = append(j.topics, topic)
		j.handlersToRun = append(j.handlersToRun, found...)
	}
	return err
}

// noteUse remembers where a task runs, since that is where its notes are, also those of earlier runs.
func (j *job) noteUse(delegate *task.Task) {
	j.runsOn = delegate.Host
	if len(j.handlersToRun) > 0 {
		j.state.notesMu.Lock()
		defer j.state.notesMu.Unlock()
		j.handlers().used[delegate.Host] = true
	}
}

// noteHandlers writes down the task's handlers on the machine that it has changed.
func (j *job) noteHandlers(ctx context.Context, on *vars.Host) error {
	return j.noteHandlersWith(ctx, on, func(dir *noteDir, notes []module.FileChange) (bool, error) { return dir.write(ctx, notes) })
}

func (j *job) noteHandlersWith(ctx context.Context, on *vars.Host, write noteWriter) error {
	if len(j.handlersToRun) == 0 || j.executor.Check {
		return nil
	}
	err := j.writeNotes(ctx, on, write)
	if err != nil && j.Step.Dialect.Handlers.NotesOptional && ctx.Err() == nil {
		j.executor.Say(event.Warning, "Notified handlers will not outlast a failed run, as they cannot be recorded. See runner_state_dir.")
		return nil
	}
	return err
}

// noteAndApply writes down the task's handlers on the machine that it is about to change. If the changes can follow
// in the same request, they do: then applied is true, and the error is theirs.
func (a *attempt) noteAndApply(batch transport.Batch) (applied bool, err error) {
	var errApply error
	err = a.job.noteHandlersWith(a.ctx, a.delegate.Host, func(dir *noteDir, notes []module.FileChange) (bool, error) {
		if !dir.isReachedAs(a.session) || !batch.IsQuick() {
			return dir.write(a.ctx, notes)
		}
		batch.Notes = notes
		errApply = a.session.ApplyBatch(a.ctx, batch)
		if errors.Is(errApply, transport.ErrNotNoted) {
			return false, errApply
		}
		applied = true
		refused, isRefusal := errors.AsType[*transport.Failed](errApply)
		return errApply == nil || isRefusal && refused.Noted, nil
	})
	if applied {
		return true, errApply
	}
	return false, err
}

// settleNotifications returns a task's handlers if it has reported a change. Otherwise it takes back the task's notes,
// unless nobody has seen the task end.
func (j *job) settleNotifications(o task.Outcome) (_ task.Outcome, notify []*playbook.Step) {
	if o.Status() == event.Changed && !j.onlyChangesInventory() {
		return j.notify(o)
	}
	endIsUnseen := transport.IsUnreachable(o.Err) || j.ctx.Err() != nil
	if endIsUnseen || len(j.noted) == 0 {
		return o, nil
	}
	j.releaseNotes()
	return o.With(j.dropNotes(func(n *note) bool { return n.reliedOn == 0 && !n.isLeft && slices.Contains(j.noted, n) })), nil
}

func (j *job) releaseNotes() {
	j.state.notesMu.Lock()
	defer j.state.notesMu.Unlock()
	for _, n := range j.noted {
		n.reliedOn--
	}
}

// onlyChangesInventory is true for add_host and group_by, whose own change notifies nothing in Ansible.
func (j *job) onlyChangesInventory() bool {
	m := j.Step.Module
	return m.Offline && !m.SetsVariables && !m.ReturnsFacts && j.Step.ChangedWhen == nil
}

func (j *job) notify(o task.Outcome) (task.Outcome, []*playbook.Step) {
	if j.unanswered != nil && !j.executor.Tasks.Vars.Playbook().MayLackHandlers {
		o.Ignored = false
		return o.With(j.unanswered), nil
	}
	if j.unanswered != nil {
		o.Warnings = append(o.Warnings, j.unanswered.Error())
	}
	if j.touched || !j.Step.Dialect.Handlers.NotesOptional {
		o = o.With(j.noteHandlers(j.ctx, j.runsOn))
	}
	j.state.notesMu.Lock()
	defer j.state.notesMu.Unlock()
	for _, handler := range j.handlersToRun {
		if n := j.handlers().noteOf(handler); n != nil {
			j.relyOn(n)
			n.isLeft, n.waits = false, false
		}
	}
	return o, j.handlersToRun
}
