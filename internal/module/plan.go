package module

import (
	"context"

	"github.com/runner/runner/internal/value"
)

// Plan is what a task would do. An error that wraps fs.ErrNotExist is reported in a check as
// "cannot predict" if an earlier task, which the check skipped, might have made the missing thing.
type Plan struct {
	Result
	// Files are changed first. A check remembers them, so that later tasks see them.
	Files []FileChange
	// Act does everything else, and corrects the result to what really happened.
	Act func(context.Context, *Result) error
	// InCheckMode, if set, is what a check calls instead of Act. Without it, the check cannot foresee Act's effects.
	InCheckMode func(context.Context) error
	// Unpredictable says that only Act can tell the result.
	Unpredictable bool
	// Binds holds, by a name for people, more that a saved plan must find the same. It is never shown.
	Binds map[string]string
}

// Result is what a task reports.
type Result struct {
	Changed, Failed bool
	Msg             string
	Values          map[string]value.Value
	Diffs           []Diff
	// Output is what a command printed, which is shown when it fails.
	Output string
	// Warnings are shown once each, whatever the status.
	Warnings []string
	// Orphans counts the objects that a role has left behind, for the recap.
	Orphans int
	// Show asks for Msg to be printed even when nothing changed.
	Show bool
	// Facts become variables of the host, and AddHosts changes the inventory.
	Facts    map[string]value.Value
	AddHosts []NewHost
	// HostFacts is Ansible's ansible_facts, with the keys as a module spells them. They join the host's gathered facts.
	HostFacts map[string]value.Value
	// Definitions become variables that are evaluated on use, as those of include_vars are.
	Definitions value.Vars
	// Declined reports the task as skipped, with Msg as the reason.
	Declined bool
}

// NewHost is a host to add, or to put in more groups.
type NewHost struct {
	Name   string
	Groups []string
	// Parents are groups to put those groups in.
	Parents []string
	Vars    map[string]value.Value
}

// Diff is something before and after, as text.
type Diff struct {
	Name, Before, After string
	// Masked says that the module has hidden the secrets on the old side itself.
	Masked bool
	// Folded, if set, is a shorter form that is shown in its place. A saved plan binds the whole.
	Folded *Diff
}

// Set adds one key to the result.
func (r *Result) Set(key string, v value.Value) {
	if r.Values == nil {
		r.Values = map[string]value.Value{}
	}
	r.Values[key] = v
}

// SetAll adds keys to the result.
func (r *Result) SetAll(values map[string]value.Value) {
	for key, v := range values {
		r.Set(key, v)
	}
}

// SetText is Set for a text.
func (r *Result) SetText(key, text string) { r.Set(key, value.String(text)) }
