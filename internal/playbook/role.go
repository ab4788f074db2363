package playbook

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// Role is one role block.
type Role struct {
	Name, Dir string
	// Whole is the folder of the role that this is a part of, or "".
	Whole     string
	ID, State value.Expression
	Variables *Variables
	Step      *Step
	// IsUnread says that the role is switched off for every host, and that its steps were therefore not read.
	IsUnread bool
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

// ShortName is the name without that of the role's collection.
func (r *Role) ShortName() string {
	if short := r.Magic["role_name"]; short != nil {
		return short.Value.AsString()
	}
	return r.Name
}
