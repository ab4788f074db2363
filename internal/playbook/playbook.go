// Package playbook is the checked tree of plays and steps, with roles and hooks in place. A front end builds it
// and calls Link; from then on nothing changes it. It knows no language: its expressions are behind an interface.
package playbook

import (
	"slices"

	"github.com/runner/runner/internal/eval"
	"github.com/runner/runner/internal/module"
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

	When, Become, BecomeUser, Environment value.Expression
	// Locals is what the step's templates read as local.NAME.
	Vars, Locals          value.Vars
	Steps, Rescue, Always []*Step
	*Task
	Include *Include

	// Next is the task or other leaf that follows if nothing fails.
	Next *Step
	// Registers lists the names that the tasks below the step register.
	Registers []string
}

// Include stands for steps that can be read only during the run, as which they are may differ from host to host.
type Include struct {
	// Target names them, as a file's name does.
	Target value.Expression
	// Load gives the steps of a target, linked, and with the including step as their parent.
	Load func(target string) ([]*Step, error)
}

// Task is what only tasks and handlers have.
type Task struct {
	Module *module.Module
	// Args is keyed by each argument's own name, even where an alias was written.
	Args        map[string]*value.Node
	ModuleWhere source.Position
	Register    string
	Notify      []*Step
	Listen      []string
	RunOnce     bool
	Throttle    int

	Loop, Until, Retries, Delay, ChangedWhen, FailedWhen value.Expression
	IgnoreErrors, Timeout, CheckMode, NoLog, DelegateTo  value.Expression

	// NotifyNames is notify as it was written, at NotifyWhere. Link turns it into Notify.
	NotifyNames []string
	NotifyWhere source.Position
	IsHandler   bool
}

// Role is one role block.
type Role struct {
	Name, Dir string
	ID, State value.Expression
	Variables *Variables
	Step      *Step
	// Keepers is the modules among its tasks that follow roles.
	Keepers []module.Keeper
	// HandlersKeep says that one of its handlers has such a module too.
	HandlersKeep bool
}
