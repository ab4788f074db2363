// Package vars owns the variables of a run: Ansible's precedence, the magic variables, and what tasks set on hosts.
// It says which definition a name has; package eval works out its value.
package vars

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/ansible/factcache"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/inventory"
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
	// Cached gives what earlier runs have learnt of a host. It may be nil.
	Cached func(host string) factcache.Entry
	// Sharding is nil unless the run is one shard of several.
	Sharding *Sharding
	// Reload reads the inventory anew, for refresh_inventory. Without it, the inventory stays.
	Reload func(ctx context.Context, playbookDir string) (*inventory.Inventory, error)
	// Beside holds the inventory as the plays in other folders see it, where that differs by their group_vars and host_vars.
	Beside map[string]*inventory.Inventory
}

// Flags is the flags that magic variables tell of, and the settings that change what a variable is.
type Flags struct {
	Check, Diff    bool
	Verbosity      int
	Forks          int
	Tags, SkipTags []string
	Limit, User    string
	// MergesMaps and HidesFactVariables are the settings hash_behaviour = merge and inject_facts_as_vars = false.
	MergesMaps, HidesFactVariables bool
}

// Store holds the variables of one pass over a playbook. It is safe for concurrent use, and leaves its inputs as they are.
type Store struct {
	inputs Inputs
	// inventory is a copy from the first add_host or group_by on.
	inventory     atomic.Pointer[inventory.Inventory]
	copyInventory sync.Once
	groupsUnknown atomic.Bool
	stage         atomic.Pointer[stage]
	hosts         once.Map[string, *Host]
	dirs          once.Map[dirsKey, []string]
	merges        once.Map[mergeKey, *value.Node]
	joining       joining
	// exports holds, by *playbook.Play, what roles lend to it once an include has brought more.
	exports sync.Map

	mu         sync.Mutex
	lastExport *playbook.Exports
	// added lists the hosts that NoteAdded has heard of in this batch.
	added []string
	// changes is what tasks have done to the inventory, which a refresh does again.
	changes []func(*inventory.Inventory)
	// besideDir is the key in Beside of the inventory in use, or "". refreshed says that those in the inputs are out of date.
	besideDir string
	refreshed bool
}

// NewStore starts a pass.
func NewStore(inputs Inputs) *Store {
	s := &Store{inputs: inputs}
	s.inventory.Store(inputs.Inventory)
	return s
}

// Inventory is the inventory as tasks have left it so far.
func (s *Store) Inventory() *inventory.Inventory { return s.inventory.Load() }

// Playbook is nil for a command that takes none.
func (s *Store) Playbook() *playbook.Playbook { return s.inputs.Playbook }

// Host returns a host's variables. One that the inventory lacks has only those of the group all.
func (s *Store) Host(name string) *Host {
	host, _ := s.hosts.Get(name, func() (*Host, error) { return &Host{Name: name, store: s, facts: s.cachedFacts(name)}, nil })
	return host
}

// NoHost stands in for a host where there is none yet, as in a play's own attributes.
func (s *Store) NoHost() *Host { return &Host{store: s, entry: &inventory.Host{}} }

// AddHost adds a host to the inventory, or more groups and variables to one. It reports whether that has changed anything.
func (s *Store) AddHost(name string, groups []string, values map[string]value.Value) (changed bool) {
	s.copyInventory.Do(func() { s.inventory.Store(s.inputs.Inventory.Clone()) })
	changed = s.Inventory().AddHost(name, groups, value.Consts(values))
	s.noteChange(func(hosts *inventory.Inventory) {
		// group_by gives no values, and brings back no host that has left the inventory.
		if _, known := hosts.Host(name); known || values != nil {
			hosts.AddHost(name, groups, value.Consts(values))
		}
	})
	host := s.Host(name)
	host.mu.Lock()
	defer host.mu.Unlock()
	host.entry = nil
	return changed
}

// AddParents follows AddHost, and puts groups in others. The members of those groups get new variables.
func (s *Store) AddParents(groups, parents []string) {
	s.noteChange(func(hosts *inventory.Inventory) { hosts.Nest(groups, parents) })
	for _, name := range s.Inventory().Nest(groups, parents) {
		host := s.Host(name)
		host.mu.Lock()
		host.entry = nil
		host.mu.Unlock()
	}
}

// StartBatch takes back what the includes and add_host of an earlier batch have lent to the play.
func (s *Store) StartBatch(play *playbook.Play) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exports.Delete(play)
	s.lastExport = nil
	s.added = nil
}

// Export lends the variables of an included role to all steps of a play, from now on.
func (s *Store) Export(play *playbook.Play, more *playbook.Exports) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// Under the strategy free, each host comes to the same include by itself.
	if len(more.RoleNames) > 0 && s.lastExport != more {
		s.exports.Store(play, s.exportsOf(play).With(*more))
		s.lastExport = more
	}
}

func (s *Store) exportsOf(play *playbook.Play) playbook.Exports {
	if grown, ok := s.exports.Load(play); ok {
		return grown.(playbook.Exports)
	}
	return play.Exports
}

// ForgetGroups makes groups and group_names unknown, after an add_host or group_by whose inputs only a run can tell.
func (s *Store) ForgetGroups() { s.groupsUnknown.Store(true) }

// GroupsUnknown reports whether ForgetGroups was called.
func (s *Store) GroupsUnknown() bool { return s.groupsUnknown.Load() }
