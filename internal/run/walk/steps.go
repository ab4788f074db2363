package walk

import (
	"context"
	"errors"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value"
)

// Enter takes every step that the real run may take.
func (w *Walker) Enter(ctx context.Context, scheduled schedule.Job) (entry schedule.Entry) {
	j, s := w.start(scheduled), scheduled.Step
	if s.Kind == playbook.BlockStep {
		// Each task has the block's condition too. Turning a host away here only saves asking them all.
		if yes, err := j.task.Scope.Condition(s.When); yes || err != nil {
			return schedule.Entry{Entered: true}
		}
		j.task.RegisterSkipped(task.Skip())
		return entry
	}
	if s.Kind == playbook.IncludeStep {
		return j.enterInclude(ctx)
	}
	yes, err := j.when(j.task)
	if errors.Is(err, value.ErrUnknown) {
		j.uncertain = true
	} else if !yes {
		j.report(err)
		j.task.RegisterSkipped(task.Skip())
		return entry
	}
	entry.Entered = true
	switch s.Kind {
	case playbook.RoleStep:
		entry.Entered = j.enterRole()
	case playbook.MetaStep:
		entry.Entered = j.enterMeta()
	case playbook.VarsFileStep:
		err = j.task.ReadVarsFile(j.BeforeFacts)
		j.report(err)
		j.notes().open = j.notes().open || err != nil
	}
	w.visits[stepOnHost{s, j.Host}] = j.visit
	return entry
}

func (j *job) enterRole() (entered bool) {
	if j.Step.Role.IsUnread {
		j.report(errors.New("this role is switched on, but not by the inventory's files or by -e. Set its switch there"))
		return false
	}
	role, err := j.task.Role()
	j.report(err)
	if err != nil {
		return false
	}
	j.role = role
	if role.Absent {
		j.uncertain, j.quiet = true, true
		return true
	}
	return j.validate(j.Step.Role.Variables)
}

// LeaveRole has nothing to wait for.
func (*Walker) LeaveRole(context.Context, schedule.Job) schedule.Result { return schedule.Result{} }

// FinishRole has nothing to look at.
func (*Walker) FinishRole(context.Context, schedule.Job) schedule.Result { return schedule.Result{} }

// LeftDue returns the handlers that follow roles, once, since their objects are a role's also when nothing notifies them.
func (w *Walker) LeftDue(_ context.Context, scheduled schedule.Job) (due []*playbook.Step, _ schedule.Result) {
	for _, handler := range scheduled.Batch.Play.Handlers {
		if handler.Role == nil || handler.Module.Keeper == nil {
			continue
		}
		key := stepOnHost{handler, scheduled.Host}
		_, seen := w.notified[key]
		if _, entered := w.visits[stepOnHost{handler.Role.Step, scheduled.Host}]; entered && !seen {
			w.notified[key], due = false, append(due, handler)
		}
	}
	return due, schedule.Result{}
}

// Done has no note to remove.
func (*Walker) Done(context.Context, schedule.Job) schedule.Result { return schedule.Result{} }

// Dropped has no note to remove.
func (*Walker) Dropped(context.Context, schedule.Job) schedule.Result { return schedule.Result{} }
