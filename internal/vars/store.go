// Package vars owns the variables of a run: Ansible's precedence, the magic variables, and what tasks set on hosts.
// It says which definition a name has; package eval works out its value.
package vars

import (
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/value"
)

// Inputs is what the user gave.
type Inputs struct {
	Inventory *inventory.Inventory
	// Playbook is nil for a command that takes none.
	Playbook *playbook.Playbook
	// Extra holds the -e flags, from the weakest to the strongest.
	Extra []value.Vars
	Flags Flags
}

// Flags is the flags that magic variables tell of.
type Flags struct {
	Check, Diff    bool
	Verbosity      int
	Forks          int
	Tags, SkipTags []string
	Limit, User    string
}

// Store holds the variables of one pass over a playbook. It is safe for concurrent use, and leaves its inputs as they are.
type Store struct {
	inputs Inputs
	// inventory is a copy from the first add_host or group_by on.
	inventory     atomic.Pointer[inventory.Inventory]
	copyInventory sync.Once
	groupsUnknown atomic.Bool
	hosts         once.Map[string, *Host]
	dirs          once.Map[dirsKey, []string]
}

// NewStore starts a pass.
func NewStore(inputs Inputs) *Store {
	s := &Store{inputs: inputs}
	s.inventory.Store(inputs.Inventory)
	return s
}

// Inventory is the inventory as tasks have left it so far.
func (s *Store) Inventory() *inventory.Inventory { return s.inventory.Load() }

// Host returns a host's variables. One that the inventory lacks has only those of the group all.
func (s *Store) Host(name string) *Host {
	host, _ := s.hosts.Get(name, func() (*Host, error) { return &Host{Name: name, store: s}, nil })
	return host
}

// NoHost stands in for a host where there is none yet, as in a play's own attributes.
func (s *Store) NoHost() *Host { return &Host{store: s, entry: &inventory.Host{}} }

// AddHost adds a host to the inventory, or more groups and variables to one.
func (s *Store) AddHost(name string, groups []string, values map[string]value.Value) {
	s.copyInventory.Do(func() { s.inventory.Store(s.inputs.Inventory.Clone()) })
	s.Inventory().AddHost(name, groups, value.Consts(values))
	host := s.Host(name)
	host.mu.Lock()
	defer host.mu.Unlock()
	host.entry = nil
}

// AddParents follows AddHost, and puts groups in others. The members of those groups get new variables.
func (s *Store) AddParents(groups, parents []string) {
	for _, name := range s.Inventory().Nest(groups, parents) {
		host := s.Host(name)
		host.mu.Lock()
		host.entry = nil
		host.mu.Unlock()
	}
}

// ForgetGroups makes groups and group_names unknown, after an add_host or group_by whose inputs only a run can tell.
func (s *Store) ForgetGroups() { s.groupsUnknown.Store(true) }

// GroupsUnknown reports whether ForgetGroups was called.
func (s *Store) GroupsUnknown() bool { return s.groupsUnknown.Load() }

// Host is one host's own variables.
type Host struct {
	Name  string
	store *Store

	mu    sync.Mutex
	entry *inventory.Host
	// set holds registered results and what set_fact gave.
	set value.Vars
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
