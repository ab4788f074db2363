// Package playbook is the checked tree of plays and steps, with roles and hooks in place. A front end builds it
// and calls Link; from then on nothing changes it. It knows no language: its expressions are behind an interface.
package playbook

import (
	"slices"

	"github.com/runner/runner/internal/lang/eval"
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
	// PatternsMustMatch makes it a mistake if a name in the hosts of a play matches nothing.
	PatternsMustMatch bool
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
	// The parts of a role share its variables.
	listed := map[*Variables]bool{}
	for _, play := range b.Plays {
		for _, role := range play.Roles {
			if !listed[role.Variables] {
				all = append(all, role.Variables.List...)
			}
			listed[role.Variables] = true
		}
	}
	return all
}

// Variables is the variable blocks of a playbook or a role.
type Variables struct {
	List   []*eval.Variable
	ByName map[string]*eval.Variable
	// Unread is set for a role that was left unread. The others may then hold only a name and a place, and this reads the rest.
	Unread map[string]func() *eval.Variable
}

// Get returns a whole variable block, or nil.
func (v *Variables) Get(name string) *eval.Variable {
	if read := v.Unread[name]; read != nil {
		return read()
	}
	return v.ByName[name]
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
	// LocalDir is where tasks on the control machine work. It is empty in HCL, which keeps the working folder.
	LocalDir string
}
