package execute

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
)

// A handler is noted before the change that notifies it, on the machine that is changed, and the note is removed after
// the handler has run. A run that dies in between therefore leaves it for the next.

// handlerState is one host's notes in the current play.
type handlerState struct {
	play *playbook.Play
	// used holds the machines that tasks which notify have run on, and that must therefore answer.
	used     map[*vars.Host]bool
	askedOwn bool
	dirs     map[*vars.Host]*noteDir
	notes    []*note
}

// note is a file that is known to exist.
type note struct {
	handler *playbook.Step
	dir     *noteDir
	name    string
	// isLeft says that only an earlier run has notified the handler, and handedOut that the scheduler has heard of it.
	isLeft, handedOut bool
	// reliedOn counts the tasks that have notified the handler, or may yet.
	reliedOn int
	// waits says that the handler could not be evaluated in this run, and stays due.
	waits bool
}

func (n *note) path() string { return n.dir.path + "/" + n.name }

func (n *note) howToClear() string {
	return fmt.Sprintf("An earlier run has left this handler due. To drop it, delete %s on %s.", n.path(), n.dir.hostname)
}

func (j *job) handlers() *handlerState {
	h := &j.state.handlers
	if h.play != j.Batch.Play {
		*h = handlerState{play: j.Batch.Play, used: map[*vars.Host]bool{}, dirs: map[*vars.Host]*noteDir{}}
	}
	return h
}

func (h *handlerState) noteOf(handler *playbook.Step) *note {
	for _, n := range h.notes {
		if playbook.IsSameHandler(n.handler, handler) {
			return n
		}
	}
	return nil
}

// LeftDue returns the handlers that earlier runs have left due. That of a role which was skipped waits for a run that enters it.
func (e *Executor) LeftDue(ctx context.Context, scheduled schedule.Job) (due []*playbook.Step, _ schedule.Result) {
	j := e.start(ctx, scheduled)
	if !slices.ContainsFunc(j.Batch.Handlers(), j.canRunHandler) {
		return nil, schedule.Result{}
	}
	if err := j.readAllNotes(); err != nil {
		j.event.Task = "Look for handlers that are due"
		return nil, j.reportFailure(err)
	}
	for _, n := range j.handlers().notes {
		if n.isLeft && !n.handedOut && j.canRunHandler(n.handler) {
			n.handedOut = true
			due = append(due, n.handler)
		}
	}
	return due, schedule.Result{}
}

func (j *job) canRunHandler(handler *playbook.Step) bool {
	if handler.Role == nil {
		return true
	}
	if !handler.Dialect.Roles.Inline {
		return j.role(handler) != nil
	}
	_, ran := j.executor.rolesRun.Load(roleRun{j.Batch.Play, handler.Role.Name, j.Host})
	return ran
}

func (j *job) readAllNotes() error {
	h := j.handlers()
	for _, on := range slices.SortedFunc(maps.Keys(h.used), func(a, b *vars.Host) int { return cmp.Compare(a.Name, b.Name) }) {
		if _, err := j.readNotes(j.ctx, on); err != nil && !j.Batch.Play.Dialect.Handlers.NotesOptional {
			return err
		}
	}
	// A host on which no task that notifies has run may have notes too, of a task that is now skipped or of version 1.
	// But it may as well be down, or not made yet, which is no failure.
	if !h.askedOwn || h.dirs[j.Host] != nil {
		h.askedOwn = true
		_, _ = j.readNotes(j.ctx, j.Host)
	}
	return nil
}

// Done removes the notes of a handler that has run.
func (e *Executor) Done(ctx context.Context, scheduled schedule.Job) schedule.Result {
	j := e.start(ctx, scheduled)
	return j.reportFailure(j.dropNotes(func(n *note) bool { return !n.waits && playbook.IsSameHandler(n.handler, j.Step) }))
}

// Dropped removes the notes of the handlers that this run has notified, and that the playbook has chosen not to run.
func (e *Executor) Dropped(ctx context.Context, scheduled schedule.Job) schedule.Result {
	if e.stateOf(scheduled.Host).handlers.play != scheduled.Batch.Play {
		return schedule.Result{}
	}
	j := e.start(ctx, scheduled)
	return j.reportFailure(j.dropNotes(func(n *note) bool { return !n.isLeft }))
}

// explainLeftHandler follows the failure of a handler that only an earlier run has notified. One that cannot be evaluated,
// as when it needs a result of that run, fails nothing: this run has not asked for it.
func (j *job) explainLeftHandler(o task.Outcome) task.Outcome {
	left := j.leftNote()
	if left == nil || o.Status() != event.Failed || j.ctx.Err() != nil {
		return o
	}
	if j.touched || !isMistake(o.Err) {
		o.Msg = strings.TrimSpace(o.Msg + "\n" + left.howToClear())
		return o
	}
	left.waits = true
	why := ""
	if !o.NoLog {
		why = ": " + o.Msg
	}
	j.executor.Say(event.Warning, fmt.Sprintf("The handler %q of %s cannot run%s\n%s", left.handler.Name, j.Host.Name, why, left.howToClear()))
	return task.Skip()
}

// leftNote finds the note for whose sake the job runs. A handler may be an include, whose tasks are below it.
func (j *job) leftNote() *note {
	for s := j.Step; s != nil; s = s.Parent {
		if !s.IsHandler() {
			continue
		}
		if n := j.handlers().noteOf(s); n != nil && n.isLeft {
			return n
		}
	}
	return nil
}
