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
	if s.Dialect.Roles.Inline {
		return nil
	}
	entered, _ := j.executor.roles.Load(roleKey{s.Role, j.Host})
	role, _ := entered.(*module.Role)
	return role
}

// Enter evaluates the condition of a step that holds others. A block's is left to each of its tasks.
func (e *Executor) Enter(ctx context.Context, scheduled schedule.Job) schedule.Entry {
	if scheduled.Step.Kind == playbook.BlockStep {
		return schedule.Entry{Entered: true}
	}
	j := e.start(ctx, scheduled)
	if j.Step.Kind == playbook.IncludeStep {
		return j.enterInclude()
	}
	yes, err := j.task.When()
	if err != nil {
		return j.failToEnter(err)
	}
	if !yes {
		return j.passOver()
	}
	absent := false
	switch j.Step.Kind {
	case playbook.RoleStep:
		absent, err = j.enterRole()
	case playbook.VarsFileStep:
		err = j.task.ReadVarsFile(j.BeforeFacts)
	}
	if err != nil {
		return j.failToEnter(err)
	}
	if absent {
		j.task.RegisterSkipped(task.Skip())
	}
	return schedule.Entry{Entered: !absent, Remove: absent}
}

func (j *job) failToEnter(err error) schedule.Entry {
	o := task.Failure(err)
	j.task.RegisterSkipped(o)
	return schedule.Entry{Result: j.report(o)}
}

// passOver follows a condition that does not hold. Only that of a role is worth an event.
func (j *job) passOver() schedule.Entry {
	j.task.RegisterSkipped(task.Skip())
	if j.Step.Kind != playbook.RoleStep {
		return schedule.Entry{}
	}
	j.noteSwitchedOff()
	return schedule.Entry{Result: j.report(task.Skip())}
}

// enterRole evaluates the block's attributes and, for a role that will run, validates its variables.
func (j *job) enterRole() (absent bool, err error) {
	role, err := j.task.Role()
	if err != nil {
		return false, err
	}
	e := j.executor
	role.Prune = e.Prune && len(e.Tags)+len(e.SkipTags) == 0
	if e.Prune && !role.Prune {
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
			if err := keeper.LeaveRole(j.ctx, j.role(j.Step), (&moduleRun{job: j, item: j.task}).Progress); err != nil {
				return j.reportFailure(err)
			}
			j.reportTime()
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
			j.reportTime()
			continue
		}
		result = j.report(o)
		if o.Failed {
			break
		}
	}
	return result
}
