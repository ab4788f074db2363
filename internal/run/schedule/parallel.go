package schedule

import (
	"context"
	"maps"
	"sync"

	"github.com/runner/runner/internal/playbook"
)

// lane is one step of a parallel block under way. It has a state of its own for each host, which is merged back at the end.
type lane struct {
	hosts []*hostState
	done  chan struct{}
}

// runParallel starts each step once those that it needs have ended. A host that has failed in one step starts no other.
func (b *Batch) runParallel(ctx context.Context, steps []*playbook.Step, hosts []*hostState, at position) {
	hosts = running(hosts)
	b.scheduler.sideBySide.Add(1)
	defer b.scheduler.sideBySide.Add(-1)
	lanes := map[*playbook.Step]*lane{}
	for _, s := range steps {
		lanes[s] = &lane{done: make(chan struct{})}
	}
	var failed sync.Map
	for _, s := range steps {
		go func() {
			own := lanes[s]
			defer close(own.done)
			for _, needed := range s.Needs {
				<-lanes[needed].done
			}
			for _, h := range hosts {
				// Those with no needs count as started together, whichever is the first to fail.
				if _, hasFailed := failed.Load(h); !hasFailed || len(s.Needs) == 0 {
					own.hosts = append(own.hosts, &hostState{Host: h.Host, whole: h, roles: maps.Clone(h.roles)})
				}
			}
			b.runSteps(ctx, []*playbook.Step{s}, own.hosts, at)
			for _, h := range where(own.hosts, (*hostState).isOut) {
				failed.Store(h.whole, true)
			}
		}()
	}
	for _, s := range steps {
		<-lanes[s].done
	}
	for _, s := range steps {
		for _, h := range lanes[s].hosts {
			h.whole.merge(h)
		}
	}
}

func (h *hostState) merge(part *hostState) {
	h.failed = h.failed || part.failed
	h.unreachable = h.unreachable || part.unreachable
	h.due = merged(h.due, part.due)
	h.topics = merged(h.topics, part.topics)
	for identity, hasEnded := range part.roles {
		h.roles = merged(h.roles, map[string]bool{identity: hasEnded || h.roles[identity]})
	}
}

func merged[K comparable, V any](into, more map[K]V) map[K]V {
	if into == nil {
		return more
	}
	maps.Copy(into, more)
	return into
}
