package transport

import (
	"context"
	"slices"
	"sync"
)

// handshakeLimit limits the handshakes under way. It has no limit until a server drops a connection;
// then the limit halves with each drop, and grows back slowly.
type handshakeLimit struct {
	mu      sync.Mutex
	active  int
	limit   float64
	waiting []chan struct{}
}

const minHandshakes = 2

func (h *handshakeLimit) enter(ctx context.Context) error {
	h.mu.Lock()
	turn := make(chan struct{})
	h.waiting = append(h.waiting, turn)
	h.admit()
	h.mu.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if at := slices.Index(h.waiting, turn); at >= 0 {
		h.waiting = slices.Delete(h.waiting, at, at+1)
	} else {
		h.active--
		h.admit()
	}
	return ctx.Err()
}

func (h *handshakeLimit) leave(dropped bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case dropped && h.limit == 0:
		h.limit = max(minHandshakes, float64(h.active)/2)
	case dropped:
		h.limit = max(minHandshakes, h.limit/2)
	case h.limit > 0:
		h.limit += 1 / h.limit
	}
	h.active--
	h.admit()
}

func (h *handshakeLimit) admit() {
	for len(h.waiting) > 0 && (h.limit == 0 || h.active < int(h.limit)) {
		close(h.waiting[0])
		h.waiting = h.waiting[1:]
		h.active++
	}
}
