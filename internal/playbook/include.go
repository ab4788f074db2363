package playbook

import (
	"context"
	"maps"
	"regexp"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Include stands for steps that can be read only during the run, as which they are may differ from host to host.
type Include struct {
	// Target names them, as a file's name does.
	Target value.Expression
	// Load gives the steps of a target, linked, and with the including step as their parent. It reads a target again
	// only if its file has changed. Loaded gives what Load gave last, or nil, and reads nothing. Both are safe for concurrent use.
	Load   func(ctx context.Context, target string) (*Included, error)
	Loaded func(target string) *Included
	// Candidates is what the target is or may be, as far as that shows without any variable.
	Candidates []*Included
}

// Included is what one target of an include holds.
type Included struct {
	Target string
	Steps  []*Step
	// First is the first leaf among the steps. The Next of the last is the include's own, unless that has a loop.
	First *Step
	// Handlers and Exports join those of the play when a host reaches the include.
	Handlers []*Step
	Exports
	// Recursive says that the include is itself inside this target.
	Recursive bool
	Warnings  source.Problems
}

// Inclusion is one turn of an include on one host.
type Inclusion struct {
	Target string
	// Vars holds the variables of the loop. Hosts take a turn together if they have the same Target and Key.
	Vars value.Vars
	Key  string
}

// Exports is the variables and defaults that roles lend to all steps of a play.
type Exports struct {
	RoleVars, RoleDefaults value.Vars
	// RoleNames lists the play's roles, public or not, and DependencyNames the roles that those depend on.
	RoleNames, DependencyNames []string
}

// With returns the exports with later ones on top, and changes neither.
func (e Exports) With(later Exports) Exports {
	return Exports{
		Merged(e.RoleVars, later.RoleVars), Merged(e.RoleDefaults, later.RoleDefaults),
		slices.Concat(e.RoleNames, later.RoleNames), slices.Concat(e.DependencyNames, later.DependencyNames),
	}
}

// Merged puts layers of variables together, from the weakest to the strongest. The result may be one of them.
func Merged(layers ...value.Vars) value.Vars {
	layers = slices.DeleteFunc(slices.Clone(layers), func(layer value.Vars) bool { return len(layer) == 0 })
	if len(layers) == 1 {
		return layers[0]
	}
	merged := value.Vars{}
	for _, layer := range layers {
		merged.Override(layer)
	}
	return merged
}

// VarsFile is an entry of vars_files whose name may differ from host to host.
type VarsFile struct {
	// Names holds the files to try. Read gives nil for one that is not there.
	Names []value.Expression
	Read  func(name string) (value.Vars, error)
}

// Prompt is an entry of vars_prompt.
type Prompt struct {
	Name  string
	Where source.Position
	// Settings evaluates to a map with the entry's other keys.
	Settings *value.Node
}

// SetVariable gives the play one more variable of its own, before the run.
func (p *Play) SetVariable(name string, definition *value.Node) {
	variables := value.Vars{}
	maps.Copy(variables, p.Vars)
	variables[name] = definition
	p.Vars = variables
}

// Meta is what a meta step does.
type Meta string

// The meta actions, but for flush_handlers, which is a FlushStep.
const (
	Noop             Meta = "noop"
	EndHost          Meta = "end_host"
	EndRole          Meta = "end_role"
	EndBatch         Meta = "end_batch"
	EndPlay          Meta = "end_play"
	ClearFacts       Meta = "clear_facts"
	ClearHostErrors  Meta = "clear_host_errors"
	RefreshInventory Meta = "refresh_inventory"
	ResetConnection  Meta = "reset_connection"
	// FlushNew marks a FlushStep that leaves the handlers which earlier runs have left due to a later flush.
	FlushNew Meta = "flush_new"
)

// MetaActions lists what a meta step may be told to do.
func MetaActions() []string {
	return []string{
		string(ClearFacts), string(ClearHostErrors), string(EndBatch), string(EndHost), string(EndPlay), string(EndRole), "flush_handlers",
		string(Noop), string(RefreshInventory), string(ResetConnection),
	}
}

// IsPerHost is false for an action that the first host decides for all.
func (m Meta) IsPerHost() bool {
	return m == Noop || m == EndHost || m == EndRole || m == ResetConnection
}

// WalkAll is Walk with the candidates of includes, and their handlers.
func (s *Step) WalkAll(visit func(*Step)) {
	s.Walk(func(inner *Step) {
		visit(inner)
		if inner.Include == nil {
			return
		}
		for _, candidate := range inner.Include.Candidates {
			for _, root := range slices.Concat(candidate.Steps, candidate.Handlers) {
				root.WalkAll(visit)
			}
		}
	})
}

// WalkAll visits every step and handler that is known before the run.
func (b *Playbook) WalkAll(visit func(*Step)) {
	for _, play := range b.Plays {
		for _, root := range append([]*Step{play.Step}, play.Handlers...) {
			root.WalkAll(visit)
		}
	}
}

var jinjaPart = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// AsGlob gives the pattern of the files that a name with Jinja in it may stand for.
func AsGlob(name string) string { return jinjaPart.ReplaceAllString(name, "*") }
