package execute

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/schedule"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/vars"
)

type roleKey struct {
	role *playbook.Role
	host *vars.Host
}

// roleRun is a role in YAML on one host, however often the play calls it.
type roleRun struct {
	play *playbook.Play
	name string
	host *vars.Host
}

// role returns the role block that a step is in, as this host has entered it, or nil. A role in YAML keeps no record of its objects.
func (j *job) role(s *playbook.Step) *module.Role {
	if s.Ansible {
		return nil
	}
	entered, _ := j.executor.roles.Load(roleKey{s.Role, j.Host})
	role, _ := entered.(*module.Role)
	return role
}

// Enter evaluates the condition of a step that holds others. A block's is left to each of its tasks.
func (e *Executor) Enter(ctx context.Context, scheduled schedule.Job) (entry schedule.Entry) {
	s := scheduled.Step
	if s.Kind == playbook.BlockStep {
		return schedule.Entry{Entered: true}
	}
	j := e.start(ctx, scheduled)
	if s.Kind == playbook.IncludeStep {
		return j.enterInclude()
	}
	yes, err := j.task.When()
	switch {
	case yes && s.Kind == playbook.RoleStep:
		entry.Remove, err = j.enterRole()
	case yes && s.Kind == playbook.VarsFileStep:
		err = j.task.ReadVarsFile()
	}
	if entry.Entered = yes && err == nil && !entry.Remove; entry.Entered {
		return entry
	}
	o := task.Skip()
	if err != nil {
		o, entry.Remove = task.Failure(err), false
	}
	j.task.RegisterSkipped(o)
	if !yes && err == nil && s.Kind == playbook.RoleStep {
		j.noteSwitchedOff()
	}
	if err != nil || !yes && s.Kind == playbook.RoleStep {
		entry.Result = j.report(o)
	}
	return entry
}

// enterRole evaluates the block's attributes and, for a role that will run, validates its variables.
func (j *job) enterRole() (absent bool, err error) {
	role, err := j.task.Role()
	if err != nil {
		return false, err
	}
	e := j.executor
	if role.Prune = e.Prune && len(e.Tags)+len(e.SkipTags) == 0; e.Prune && !role.Prune {
		e.Say(event.Notice, "A run that is narrowed by tags never prunes.")
	}
	e.roles.Store(roleKey{j.Step.Role, j.Host}, role)
	if role.Absent {
		return true, nil
	}
	return false, j.task.Scope.Validate(j.Step.Role.Variables.List).Err()
}

// LeaveRole lets the modules that follow roles wait for what a role has applied.
func (e *Executor) LeaveRole(ctx context.Context, scheduled schedule.Job) schedule.Result {
	for _, keeper := range scheduled.Step.Role.Keepers {
		if keeper, ok := keeper.(module.RoleKeeper); ok {
			j := e.start(ctx, scheduled)
			j.event.Task = "Wait until ready"
			if err := keeper.LeaveRole(ctx, j.role(j.Step), (&moduleRun{job: j, item: j.task}).Progress); err != nil {
				return j.reportFailure(err)
			}
		}
	}
	return schedule.Result{}
}

// FinishRole lets the modules that follow roles report or delete what a role has left behind.
func (e *Executor) FinishRole(ctx context.Context, scheduled schedule.Job) (result schedule.Result) {
	for _, keeper := range scheduled.Step.Role.Keepers {
		j := e.start(ctx, scheduled)
		a, err := j.newAttempt(j.task, nil)
		o := task.Failure(err)
		if err == nil {
			o = a.planAndAct(keeper.FinishRole)
		}
		j.event.Task = "Orphans"
		if j.role(j.Step).Absent {
			j.event.Task = "Uninstall"
		} else if o.Msg == "" || o.Unpredictable {
			continue
		}
		if result = j.report(o); o.Failed {
			break
		}
	}
	return result
}
