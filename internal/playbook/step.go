package playbook

import (
	"slices"

	"github.com/runner/runner/internal/playbook/dialect"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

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
	// RepeatStep stands for a dependency that an earlier step has called too. Its Include reads it, with "" as the target.
	RepeatStep
)

// Step is a node of the tree. What it does not set, it takes from its Parent.
type Step struct {
	Kind Kind
	Name string
	// Nameless says that Name was made up, as the step has none of its own.
	Nameless bool
	Where    source.Position
	Parent   *Step
	Play     *Play
	// Role is the role that the step is in or, for a RoleStep, calls.
	Role *Role
	// Dir is the folder of the playbook or role that holds the step.
	Dir string
	// SearchPath is Ansible's: the folders in which the step looks for files first.
	SearchPath []string
	// Dialect holds the decisions that depend on the step's language.
	Dialect dialect.Dialect
	// Unsupported says why runner cannot do the step, though Ansible may. They refuse a run that may come to it.
	Unsupported source.Problems
	// Tags includes the inherited ones.
	Tags []string
	When value.Expression
	// Locals is what the step's templates read as local.NAME.
	Vars, Locals value.Vars
	Login

	// Each kind has its own part, and leaves the others empty.
	Body
	*Task
	*Handler
	Include  *Include
	VarsFile *VarsFile
	Meta     Meta
	// Repeats holds the Identity of each role that a RepeatStep would call. A host that has run them all passes over it.
	Repeats []string
	// RepeatedRole is the Identity of the one that it names.
	RepeatedRole string

	// Needs lists the steps of the same parallel block that must have ended before this one starts.
	Needs []*Step
	// Next is the task or other leaf that follows if nothing fails.
	Next *Step
	// brought is set on the steps at the top of an include: the handlers that came with them.
	brought []*Step
}

// Login is the keywords that say how a host is reached, and as whom a task runs there.
type Login struct {
	Connection, RemoteUser, Port     value.Expression
	Become, BecomeUser, BecomeMethod value.Expression
	BecomeExe, BecomeFlags           value.Expression
	Environment                      value.Expression
}

// Body is what a block, a role or a phase holds.
type Body struct {
	Steps, Rescue, Always []*Step
	// Parallel starts the Steps together. They are in an order in which each follows those that it needs.
	Parallel bool
	// Registers lists the names that the tasks in it register.
	Registers []string
}

// Handler is what a handler has besides its Task.
type Handler struct {
	Listen []string
	// Siblings is the same for the handlers of one list in YAML. Twin counts the earlier ones there that have the same name.
	Siblings *[]*Step
	Twin     int
}

// IsHandler is also true for the tasks that a handler includes.
func (s *Step) IsHandler() bool { return s.Handler != nil }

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

// Dirs lists where the step looks for "templates", "files" or "vars".
func (s *Step) Dirs(kind string) (dirs []string) {
	add := func(dir string) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, source.Join(dir, kind), dir)
		}
	}
	for _, dir := range s.SearchPath {
		add(dir)
	}
	if s.Dialect.Values.SearchPathOnly {
		return dirs
	}
	for at := s; at != nil; at = at.Parent {
		if at.Kind == RoleStep && at.Role.Whole != "" {
			add(at.Role.Whole)
		}
		add(at.Dir)
	}
	if kind == "templates" {
		dirs = append(dirs, source.BuiltinPrefix+kind)
	}
	return dirs
}

// Inherited returns the nearest expression that the step or one around it has.
func (s *Step) Inherited(pick func(*Step) value.Expression) value.Expression {
	for ; s != nil; s = s.Parent {
		if e := pick(s); e != nil {
			return e
		}
	}
	return nil
}
