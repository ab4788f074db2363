package transport

import (
	"context"
	"slices"
	"sync"
)

// gate limits the handshakes under way. It has no limit until a server drops a connection;
// then the limit halves with each drop, and grows back slowly.
type gate struct {
	mu      sync.Mutex
	active  int
	limit   float64
	waiting []chan struct{}
}

const minHandshakes = 2

func (g *gate) enter(ctx context.Context) error {
	g.mu.Lock()
	turn := make(chan struct{})
	g.waiting = append(g.waiting, turn)
	g.admit()
	g.mu.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if at := slices.Index(g.waiting, turn); at >= 0 {
		g.waiting = slices.Delete(g.waiting, at, at+1)
	} else {
		g.active--
		g.admit()
	}
	return ctx.Err()
}

func (g *gate) leave(dropped bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case dropped && g.limit == 0:
		g.limit = max(minHandshakes, float64(g.active)/2)
	case dropped:
		g.limit = max(minHandshakes, g.limit/2)
	case g.limit > 0:
		g.limit += 1 / g.limit
	}
	g.active--
	g.admit()
}

func (g *gate) admit() {
	for len(g.waiting) > 0 && (g.limit == 0 || g.active < int(g.limit)) {
		close(g.waiting[0])
		g.waiting, g.active = g.waiting[1:], g.active+1
	}
}
