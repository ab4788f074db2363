// Package playbook turns HCL files into a checked tree of steps, with roles and hooks in place.
// It finds every mistake that needs no inventory.
package playbook

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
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
}

// Declared lists every variable block. A nil playbook has none.
func (b *Playbook) Declared() []*expr.Variable {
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
	List   []*expr.Variable
	ByName map[string]*expr.Variable
}

// Play is some steps for some hosts.
type Play struct {
	*Step
	Hosts, Serial, MaxFailPercentage hcl.Expression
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
)

// Step is a node of the tree. What it does not set, it takes from its Parent.
type Step struct {
	Kind   Kind
	Name   string
	Where  hcl.Range
	Parent *Step
	Play   *Play
	// Role is the role that the step is in or, for a RoleStep, calls.
	Role *Role
	// Dir is the folder of the playbook or role that holds the step.
	Dir string
	// Tags includes the inherited ones.
	Tags []string

	When, Become, BecomeUser, Environment hcl.Expression
	Vars                                  value.Vars
	Steps, Rescue, Always                 []*Step
	*Task
	// Next is the task or other leaf that follows if nothing fails.
	Next *Step
}

// Task is what only tasks and handlers have.
type Task struct {
	Module *modules.Module
	// Args is keyed by each argument's own name, even where an alias was written.
	Args        map[string]*value.Node
	ModuleRange hcl.Range
	Register    string
	Notify      []*Step
	Listen      []string
	RunOnce     bool
	Throttle    int

	Loop, Until, Retries, Delay, ChangedWhen, FailedWhen hcl.Expression
	IgnoreErrors, Timeout, CheckMode, NoLog, DelegateTo  hcl.Expression

	notifyNames []string
	notifyRange hcl.Range
}

// Role is one role block.
type Role struct {
	Name, Dir string
	ID, State hcl.Expression
	Variables *Variables
	Step      *Step
	// Keepers is the modules among its tasks that follow roles.
	Keepers []modules.Keeper
}

// Walk visits a step and all below it, in source order.
func (s *Step) Walk(visit func(*Step)) {
	visit(s)
	for _, part := range [][]*Step{s.Steps, s.Rescue, s.Always} {
		for _, inner := range part {
			inner.Walk(visit)
		}
	}
}

// RoleName is "" outside a role.
func (s *Step) RoleName() string {
	if s.Role == nil {
		return ""
	}
	return s.Role.Name
}

// Selected applies -t and --skip-tags as Ansible does.
func (s *Step) Selected(only, skip []string) bool {
	has := func(tag string) bool { return slices.Contains(s.Tags, tag) }
	matches := func(tag string) bool {
		switch tag {
		case "all":
			return !has("never")
		case "tagged":
			return len(s.Tags) > 0 && !has("never")
		case "untagged":
			return len(s.Tags) == 0
		}
		return has(tag)
	}
	if len(only) == 0 {
		only = []string{"all"}
	}
	if slices.Contains(skip, "all") {
		return has("always") && !slices.Contains(skip, "always")
	}
	return (has("always") || slices.ContainsFunc(only, matches)) && !slices.ContainsFunc(skip, matches)
}

// Dirs lists where the step looks for "templates" or "files".
func (s *Step) Dirs(kind string) (dirs []string) {
	for at := s; at != nil; at = at.Parent {
		if !slices.Contains(dirs, at.Dir) {
			dirs = append(dirs, source.Join(at.Dir, kind), at.Dir)
		}
	}
	if kind == "templates" {
		dirs = append(dirs, source.BuiltinPrefix+kind)
	}
	return dirs
}
