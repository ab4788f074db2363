package vars

import (
	"slices"

	"github.com/runner/runner/internal/value"
)

// In Ansible, a host that add_host has changed counts among the play's hosts until the batch ends, though it runs nothing.

// NoteAdded makes a host one of those.
func (s *Store) NoteAdded(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.added = append(s.added, name)
}

func (s *Store) addedHosts() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.added)
}

// beyond lists the added hosts that the play does not have anyway.
func beyond(all value.Value, added []string) (more []string) {
	seen := map[string]bool{}
	for _, name := range all.Texts() {
		seen[name] = true
	}
	for _, name := range added {
		if !seen[name] {
			seen[name] = true
			more = append(more, name)
		}
	}
	return more
}

// withAdded extends one of the play's lists of hosts.
func (r *Resolver) withAdded(hosts value.Value) value.Value {
	added := r.Host.store.addedHosts()
	if len(added) == 0 {
		return hosts
	}
	return value.Strings(slices.Concat(hosts.Texts(), beyond(r.PlayHosts.AllHosts(), added)))
}
