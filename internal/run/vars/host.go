package vars

import (
	"maps"
	"sync"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// Host is one host's own variables.
type Host struct {
	Name  string
	store *Store

	mu    sync.Mutex
	entry *inventory.Host
	// set holds registered results and what set_fact gave.
	set value.Vars
	// included holds what include_vars gave.
	included value.Vars
	// bound holds what a step has for this host alone: the variables of an include's loop, or of a file that vars_files names.
	bound map[*playbook.Step]value.Vars
	facts hostFacts
}

// Entry is the host's groups and variables in the inventory.
func (h *Host) Entry() *inventory.Host {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.entry == nil {
		found, _ := h.store.Inventory().Host(h.Name)
		h.entry = &found
	}
	return h.entry
}

// Set gives one or more variables a value for the rest of the run.
func (h *Host) Set(v value.Value, names ...string) {
	node := value.Const(v)
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, name := range names {
		if h.set == nil {
			h.set = value.Vars{}
		}
		h.set[name] = node
	}
}

// Include gives variables the definitions that include_vars has read, for the rest of the run.
func (h *Host) Include(definitions value.Vars) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.included == nil && len(definitions) > 0 {
		h.included = value.Vars{}
	}
	if h.store.inputs.Flags.MergesMaps {
		h.included.Override(definitions)
		return
	}
	maps.Copy(h.included, definitions)
}

// Bind gives an include, or an entry of vars_files, its variables on this host.
func (h *Host) Bind(step *playbook.Step, variables value.Vars) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.bound == nil && variables != nil {
		h.bound = map[*playbook.Step]value.Vars{}
	}
	if h.bound != nil {
		h.bound[step] = variables
	}
}

func (h *Host) boundAt(step *playbook.Step) (value.Vars, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	variables, ok := h.bound[step]
	return variables, ok
}
