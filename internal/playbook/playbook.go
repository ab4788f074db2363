// Package playbook is the checked tree of plays and steps, with roles and hooks in place. A front end builds it
// and calls Link; from then on nothing changes it. It knows no language: its expressions are behind an interface.
package playbook

import (
	"slices"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook/dialect"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Playbook is the plays of a file and of all that it imports.
type Playbook struct {
	Dir       string
	Plays     []*Play
	Variables *Variables
	// Common is the variables that every role obeys.
	Common *Variables
	// Runtime holds the names that register and set_fact give values to.
	Runtime map[string]bool
	// Defined holds every name that the playbook gives a value to anywhere.
	Defined map[string]bool
	// Mentioned holds every name that one of its expressions may read.
	Mentioned map[string]bool
	// FactsCached says that facts count as gathered even where no play gathers them.
	FactsCached bool
	// GathersOnce says that a play gathers no facts of a host whose facts were gathered before.
	GathersOnce bool
	// MayLackHandlers makes it a warning to notify a handler that is not there.
	MayLackHandlers bool
	// ReadLater holds what includes have read since loading, and so is no candidate of theirs.
	ReadLater []*Included
}

// New returns a playbook with nothing in it.
func New(dir string) *Playbook {
	return &Playbook{
		Dir: dir, Variables: &Variables{}, Common: &Variables{}, Runtime: map[string]bool{}, Defined: map[string]bool{}, Mentioned: map[string]bool{},
	}
}

// Declared lists every variable block. A nil playbook has none.
func (b *Playbook) Declared() []*eval.Variable {
	if b == nil {
		return nil
	}
	all := slices.Concat(b.Common.List, b.Variables.List)
	for _, play := range b.Plays {
		for _, role := range play.Roles {
			all = append(all, role.Variables.List...)
		}
	}
	return all
}

// Variables is the variable blocks of a playbook or a role.
type Variables struct {
	List   []*eval.Variable
	ByName map[string]*eval.Variable
}

// Play is some steps for some hosts.
type Play struct {
	*Step
	Hosts, Serial, MaxFailPercentage value.Expression
	Free, AnyErrorsFatal             bool
	Handlers                         []*Step
	// Roles lends its defaults to the whole play, as in Ansible.
	Roles []*Role
	// Exports is what its roles in YAML lend it.
	Exports

	Order, GatherFacts, ForceHandlers value.Expression
	// Gathering is the task that gathers facts before all others, unless GatherFacts is false. It is nil in HCL.
	Gathering *Step
	// VarsFiles holds steps of VarsFileStep's kind, from the weakest to the strongest.
	VarsFiles []*Step
	Prompts   []Prompt
	// Magic holds the magic variables that follow from where and how the play was written. Fallbacks holds Ansible's defaults.
	Magic, Fallbacks value.Vars
}

// Kind is the sort of a Step.
type Kind int

// The kinds of Step. A play, a phase and a hook are blocks.
const (
	BlockStep Kind = iota
	TaskStep
	RoleStep
	PhaseStep
	FlushStep
	IncludeStep
	MetaStep
	VarsFileStep
)

// Step is a node of the tree. What it does not set, it takes from its Parent.
type Step struct {
	Kind   Kind
	Name   string
	Where  source.Position
	Parent *Step
	Play   *Play
	// Role is the role that the step is in or, for a RoleStep, calls.
	Role *Role
	// Dir is the folder of the playbook or role that holds the step.
	Dir string
	// Tags includes the inherited ones.
	Tags []string
	// Dialect holds the decisions that depend on the step's language.
	Dialect dialect.Dialect
	// SearchPath is Ansible's: the folders in which the step looks for files first.
	SearchPath []string
	// Obstacles says why runner cannot do the step, though Ansible may. They refuse a run that may come to it.
	Obstacles source.Problems

	When, Become, BecomeUser, Environment      value.Expression
	BecomeMethod, Connection, RemoteUser, Port value.Expression
	// Locals is what the step's templates read as local.NAME.
	Vars, Locals          value.Vars
	Steps, Rescue, Always []*Step
	*Task
	Include  *Include
	VarsFile *VarsFile
	Meta     Meta

	// Next is the task or other leaf that follows if nothing fails.
	Next *Step
	// Registers lists the names that the tasks below the step register.
	Registers []string
	// brought is set on the steps at the top of an include: the handlers that came with them.
	brought []*Step
}

// Task is what tasks and handlers have. An include and a meta step have it too, with a module that is only a name.
type Task struct {
	Module *module.Module
	// Action is the module's name as it was written in YAML.
	Action string
	// Args is keyed by each argument's own name, even where an alias was written.
	Args map[string]*value.Node
	// WeakerArgs holds maps of arguments that count where Args has none, from the weakest to the strongest.
	WeakerArgs  []*value.Node
	ModuleWhere source.Position
	Register    string
	Notify      []*Step
	Listen      []string
	LoopControl LoopControl

	Loop, Until, Retries, Delay, ChangedWhen, FailedWhen value.Expression
	IgnoreErrors, Timeout, CheckMode, NoLog, DelegateTo  value.Expression
	DelegateFacts, IgnoreUnreachable, Diff, Async, Poll  value.Expression
	// These make up the task's Policy. Title is set for a name that has variables in it.
	Title, RunOnce, Throttle, AnyErrorsFatal value.Expression

	// NotifyNames is notify as it was written, at NotifyWhere. Link turns it into Notify.
	NotifyNames []string
	NotifyWhere source.Position
	// Topics stands in for NotifyNames where handlers are found during the run, as an include may bring more.
	Topics    value.Expression
	IsHandler bool
	// Siblings is the same for the handlers of one list in YAML. Twin counts the earlier ones there that have the same name.
	Siblings *[]*Step
	Twin     int
	// Nameless says that the step's Name was made up, as it has none of its own.
	Nameless bool
	// GathersWhatIsRead marks a play's Gathering that names no subset, so that it needs only the facts that the run may read.
	GathersWhatIsRead bool
}

// LoopControl is the keyword loop_control.
type LoopControl struct {
	Var, IndexVar                               string
	Label, Pause, Extended, AllItems, BreakWhen value.Expression
}

// Policy is what a task says for all hosts at once. The first host's variables decide it.
type Policy struct {
	RunOnce, AnyErrorsFatal bool
	Throttle                int
}

// Role is one role block.
type Role struct {
	Name, Dir string
	// Whole is the folder of the role that this is a part of, or "".
	Whole     string
	ID, State value.Expression
	Variables *Variables
	Step      *Step
	// Keepers is the modules among its tasks that follow roles.
	Keepers []module.Keeper
	// HandlersKeep says that one of its handlers has such a module too.
	HandlersKeep bool

	// A role in YAML has these instead of Variables. They include what it takes from its dependencies and from those that call it.
	Defaults, Vars, Magic value.Vars
	// Dependencies is how many of its first steps are the roles that it depends on.
	Dependencies int
	// Identity is equal for the calls of a role that count as one. With Once, a host passes over a call if one of those has run.
	Identity string
	Once     bool
}
