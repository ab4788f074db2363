package vars

import (
	"sync"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/value"
)

// With fewer hosts, sharing their work saves less than it costs.
const minSharingHosts = 8

// stage is what the hosts that take one step side by side have in common. None of them can count on seeing what
// another does in that step, so they may all see the other hosts and the groups as they were at its start.
type stage struct {
	eval.Stage
	groups func() value.Value
}

// StartStage says that some hosts are about to take a step together, until end is called.
func (s *Store) StartStage(hosts int) (end func()) {
	if hosts < minSharingHosts {
		return func() {}
	}
	s.stage.Store(&stage{groups: sync.OnceValue(func() value.Value { return s.Inventory().Groups().Value })})
	return func() { s.stage.Store(nil) }
}

// Stage is nil unless many hosts are taking a step together.
func (r *Resolver) Stage() *eval.Stage {
	if current := r.Host.store.stage.Load(); current != nil {
		return &current.Stage
	}
	return nil
}

// groups is not worked out anew each time that another host's group_by has changed it. A loop does see its own items.
func (r *Resolver) groups() value.Value {
	store := r.Host.store
	if current := store.stage.Load(); current != nil && (r.Step == nil || r.Step.Task == nil || r.Step.Loop == nil) {
		return current.groups()
	}
	return store.Inventory().Groups().Value
}
