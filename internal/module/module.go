// Package module is the contract between the engine and a module. The public package modules exposes it.
//
// A module looks, decides, and returns the difference as a Plan. The engine carries the plan out,
// or in a check does not, so no module has a check mode of its own that could disagree.
package module

import "context"

// Module is one kind of task. Validation and the reference both come from its declaration.
type Module struct {
	Name string
	// Aliases are its other names: short ones, and the full ones of a module that Ansible has outside ansible.builtin.
	Aliases []string
	Summary string
	Args    []Arg
	// FreeForm names the argument that takes the text after the module's name in YAML, as in "command: ls -l".
	FreeForm string
	// OneOf lists arguments of which exactly one must be given.
	OneOf []string
	// OpenArgs allows arguments of any other name too.
	OpenArgs bool
	// Results names the keys of a registered result, besides changed, failed, skipped and msg.
	Results []string
	// OpenResults says that a result may have any other key too.
	OpenResults bool
	// TemplateArg names the argument that is a template's file, if there is one.
	TemplateArg string
	// ArgsAsVariables maps the name of a variable that the task has in YAML to the argument that it stands for.
	ArgsAsVariables map[string]string
	// Offline marks a module whose only effect is on variables or the inventory. It also runs
	// in the walk before the run, where its arguments may be unknown values.
	Offline bool
	// SetsVariables marks an offline module each of whose arguments becomes a variable. Any other changes the inventory.
	SetsVariables bool
	// ChangesFacts marks a module after whose change the facts that are gathered on first use are gathered anew.
	ChangesFacts bool
	// ReturnsFacts marks a module whose result may have HostFacts.
	ReturnsFacts bool
	// LooksByRunning marks one of the user's, which tells what it would change only when it is run in check mode.
	LooksByRunning bool
	// GathersFacts marks the one after which a host's facts count as gathered.
	GathersFacts bool
	// OnlyTells marks a module that touches no host and sets nothing, though it is not Offline: it shows a message, or fails.
	OnlyTells bool
	// Guards marks one of those that is there to stop its host.
	Guards bool
	// ShowsOutput marks a module that runs the user's own command, whose output is shown while it runs.
	ShowsOutput bool
	// CallsArgumentsOptions words the error of an unknown argument as Ansible's action plug-ins do.
	CallsArgumentsOptions bool
	// RunsOnce marks a module that one host runs for all, and RunsOnceInAnsible one that does so only in a task written for Ansible.
	RunsOnce, RunsOnceInAnsible bool
	// NoAsync marks a module that Ansible cannot run in the background.
	NoAsync bool
	// WritesHere marks a module that makes files on the control machine, which later tasks may read.
	WritesHere bool

	// Check, if set, finds mistakes in arguments that are all known. It is called in the walk before
	// the run, with no Host, and again before Plan.
	Check func(*Call) error
	// Prepare, if set, may be called in the walk before Check, on a goroutine of its own, to start on slow work whose result
	// the module keeps.
	Prepare func(*Call)
	// Probes, if set, lists what Plan will look at, so that several tasks can share a round trip. It has no Host.
	Probes func(*Call) []Probe
	// Plan looks and decides. It must change nothing.
	Plan func(context.Context, *Call) (Plan, error)
	// Keeper is set by a module that holds state for the length of a run.
	Keeper Keeper
}

// Keeper follows a module's tasks across a run.
type Keeper interface {
	// Review returns warnings once Check has seen every task.
	Review() []string
	// FinishRole follows a role that ran whole, or stands in for one with state "absent".
	// A plan with no message and nothing to do is not reported.
	FinishRole(context.Context, *Call) (Plan, error)
	// Close ends the run.
	Close()
}

// RoleKeeper is a Keeper that also hears of what Check and FinishRole pass over.
type RoleKeeper interface {
	Keeper
	// Unchecked stands in for Check, in the walk, when the task's arguments are not all known.
	Unchecked(*Call)
	// LeaveRole follows a role's last step on one host, whether or not the role ran whole. It may wait, and changes nothing.
	LeaveRole(ctx context.Context, role *Role, progress func(string)) error
}
