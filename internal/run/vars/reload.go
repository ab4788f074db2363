package vars

import (
	"cmp"
	"context"
	"slices"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
)

func (s *Store) noteChange(change func(*inventory.Inventory)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes = append(s.changes, change)
}

// Refresh reads the inventory anew, and keeps the hosts and groups that tasks have added.
func (s *Store) Refresh(ctx context.Context) error {
	if s.inputs.Reload == nil {
		return nil
	}
	fresh, err := s.inputs.Reload(ctx, cmp.Or(s.besideDir, s.inputs.Playbook.Dir))
	if err == nil {
		s.refreshed = true
		s.replace(fresh)
	}
	return err
}

// StartPlay gives the hosts the group_vars and host_vars that are beside a play's own file, as Ansible does.
func (s *Store) StartPlay(ctx context.Context, play *playbook.Play) error {
	dir, hosts := "", s.inputs.Inventory
	if beside := s.inputs.Beside[play.Dir]; beside != nil && play.Dialect.Values.Jinja {
		dir, hosts = play.Dir, beside
	}
	if dir == s.besideDir {
		return nil
	}
	s.besideDir = dir
	if s.refreshed {
		return s.Refresh(ctx)
	}
	s.replace(hosts.Clone())
	return nil
}

func (s *Store) replace(hosts *inventory.Inventory) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, change := range s.changes {
		change(hosts)
	}
	s.copyInventory.Do(func() {})
	s.inventory.Store(hosts)
	for _, name := range append(slices.Clip(hosts.Hosts()), "localhost") {
		host := s.Host(name)
		host.mu.Lock()
		host.entry = nil
		host.mu.Unlock()
	}
}
