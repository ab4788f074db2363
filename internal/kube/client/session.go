package client

import (
	"sync"

	"sync/atomic"

	"github.com/runner/runner/internal/kube"
)

// Session is what one run knows of the clusters that it reaches.
type Session struct {
	// holder names the run in leases. Two ways to one cluster share it, or they would wait for each other.
	holder string

	mu      sync.Mutex
	opened  map[clusterKey]*Cluster
	objects map[objectKey]*History
}

type objectKey struct{ cluster, identity string }

// History is what the run has done to one object.
type History struct {
	// Writing is held from the last look at the object until it is written, since several hosts may apply it at once.
	Writing sync.Mutex
	writes  atomic.Int64
}

// NewSession starts a run.
func NewSession() *Session {
	return &Session{holder: newHolder(), opened: map[clusterKey]*Cluster{}, objects: map[objectKey]*History{}}
}

// Close frees the leases and the connections.
func (s *Session) Close() {
	for _, cluster := range s.opened {
		cluster.lease.release()
		cluster.login.dialer.CloseAll()
	}
}

// History is shared by all ways to the cluster.
func (c *Cluster) History(ref kube.Ref) *History {
	s, key := c.session, objectKey{c.ID, ref.Identity()}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.objects[key] == nil {
		s.objects[key] = &History{}
	}
	return s.objects[key]
}

// Writes counts how often the run has written the object.
func (h *History) Writes() int64 { return h.writes.Load() }

// NoteWrite makes all earlier plans for the object stale.
func (h *History) NoteWrite() { h.writes.Add(1) }
