package schedule

import (
	"context"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/value"
)

// Job is one step on one host.
type Job struct {
	Step  *playbook.Step
	Host  *vars.Host
	Batch *Batch
	// Rescuable says that a block around the step will take on a failure; InRescue, that the step is doing so.
	Rescuable, InRescue bool
	// BeforeFacts marks an entry of vars_files that is read once more when the facts are there.
	BeforeFacts bool
}

// Executor does jobs, and tells the user how they went. There are two: the real run, and the offline walk before it.
type Executor interface {
	// RunTask runs a task or a handler.
	RunTask(context.Context, Job) Result
	// Enter decides whether a host takes the steps of a role, a phase, a block or an include, a flush of the handlers or a meta step.
	// For an entry of vars_files, it reads the file.
	Enter(context.Context, Job) Entry
	// Policy evaluates, for the first host, what a task or an include says for all.
	Policy(context.Context, Job) (playbook.Policy, Result)
	// Meta does a meta step's action, as far as it is not the scheduler's own.
	Meta(context.Context, Job) Result
	// LeaveRole follows the last step of a role that has Keepers.
	LeaveRole(context.Context, Job) Result
	// FinishRole follows a role that ran whole, or removes one whose state is absent.
	FinishRole(context.Context, Job) Result
	// Fail takes a mistake that the scheduler has met, in a play's attributes or in an include.
	Fail(Job, error) Result
	// NeedsRescue says whether a host takes a block's rescue steps, given whether it has failed.
	NeedsRescue(failed bool) bool
}

// HandlerNotes keeps notifications beyond the end of a run.
type HandlerNotes interface {
	// LeftDue returns the handlers that earlier runs have left due, each once.
	LeftDue(context.Context, Job) ([]*playbook.Step, Result)
	// Done forgets the notification of the job's handler.
	Done(context.Context, Job) Result
	// Dropped forgets all that this run has notified and not run, as the playbook has ended the play for the job's host without it.
	Dropped(context.Context, Job) Result
}

// Observer hears of the scheduler's decisions.
type Observer interface {
	// Planned may still change the plan.
	Planned(*Plan)
	BatchStarted(*Batch)
	TaskStarted(batch *Batch, task *playbook.Step, hosts int)
	Say(kind event.Kind, message string)
}

// Result is how a job ended. The zero Result changes nothing.
type Result struct {
	Status event.Status
	// Incomplete says that the job's effects are not all known: it failed, or a check cannot predict it.
	Incomplete bool
	// Notify lists the handlers that are now due.
	Notify []*playbook.Step
	// Topics is what a task in YAML has notified, by which its handlers are found anew when an include has brought more.
	Topics []string
	// Variables holds the registered result and the facts that the task has set. Under run_once, all hosts get them.
	Variables map[string]value.Value
	// Share, if set, gives another host the task's other effects, under run_once.
	Share func(*vars.Host)
}

// Entry is a host's answer at the start of a step that holds others.
type Entry struct {
	Result
	// Entered says that the host takes the steps. Remove says that the role is to be removed instead.
	Entered, Remove bool
	// Inclusions is what an include names for this host, in order.
	Inclusions []playbook.Inclusion
}
