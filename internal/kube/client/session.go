package kube

import (
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Session is what one run knows of the clusters that it reaches.
type Session struct {
	// holder names the run in leases. Two ways to one cluster share it, or they would wait for each other.
	holder string

	mu      sync.Mutex
	opened  []*Cluster
	objects map[objectKey]*history
	// applied holds, for each object that a task has applied, the ids of the ApplySets that did; "" stands for none.
	// A UID is the same by whichever address a cluster is reached.
	applied map[types.UID]map[string]bool
}

type objectKey struct{ cluster, identity string }

// history is what the run has done to one object.
type history struct {
	// writing is held from the last look at the object until it is written, since several hosts may apply it at once.
	writing sync.Mutex

	mu      sync.Mutex
	writes  int
	applies []pastApply
}

// NewSession starts a run.
func NewSession() *Session {
	return &Session{holder: newHolder(), objects: map[objectKey]*history{}, applied: map[types.UID]map[string]bool{}}
}

// Close frees the leases and the connections.
func (s *Session) Close() {
	for _, cluster := range s.opened {
		cluster.lease.release()
		cluster.dialer.CloseAll()
	}
}

func (c *Cluster) history(ref Ref) *history {
	s, key := c.session, objectKey{c.ID, ref.Identity()}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects[key] == nil {
		s.objects[key] = &history{}
	}
	return s.objects[key]
}

func (h *history) writeCount() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.writes
}

func (h *history) noteWrite() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.writes++
}

func (s *Session) noteApplied(o *Object, set *ApplySet) {
	if o == nil || o.GetUID() == "" {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.applied[o.GetUID()] == nil {
		s.applied[o.GetUID()] = map[string]bool{}
	}
	s.applied[o.GetUID()][set.setID()] = true
}

// appliedBy says whether a task of the set, and whether any task at all, has applied o in this run.
func (s *Session) appliedBy(o *Object, set *ApplySet) (own, anyone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.applied[o.GetUID()][set.setID()], len(s.applied[o.GetUID()]) > 0
}
