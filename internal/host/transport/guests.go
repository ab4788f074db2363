package transport

import (
	"context"
	"maps"
	"slices"
	"sync"
)

// isGuest says that the shell has become a user other than root. While it lives, that account cannot be changed or removed.
// A resident that is in the way of commands counts as one too.
func (s *Shell) isGuest() bool {
	return s.become.User != "" && s.become.User != "root" || s.resident != nil && s.resident.inTheWay
}

// guests lists the connections that may have an idle guest, by their kernel, since two of them may lead to one machine.
type guests struct {
	mu    sync.Mutex
	conns map[string]map[*Conn]bool
}

func (g *guests) add(kernel string, c *Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.conns == nil {
		g.conns = map[string]map[*Conn]bool{}
	}
	if g.conns[kernel] == nil {
		g.conns[kernel] = map[*Conn]bool{}
	}
	g.conns[kernel][c] = true
}

func (g *guests) remove(kernel string, c *Conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.conns[kernel], c)
	if len(g.conns[kernel]) == 0 {
		delete(g.conns, kernel)
	}
}

func (g *guests) isEmpty() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.conns) == 0
}

func (g *guests) on(kernel string) []*Conn {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Keys(g.conns[kernel]))
}

// EndGuests ends the idle shells that have become an ordinary user on the machine of shell, through whichever connection.
// It returns when they have gone, so that a command can change or remove their accounts.
func (c *Conn) EndGuests(ctx context.Context, shell *Shell) error {
	return c.endGuests(ctx, shell, (*Shell).isGuest)
}

// endGuestsForFork spares the user's other residents. The fork itself keeps that account from being changed.
func (c *Conn) endGuestsForFork(ctx context.Context, shell *Shell) error {
	return c.endGuests(ctx, shell, func(s *Shell) bool {
		isSpared := s.resident != nil && !s.resident.inTheWay && s.become == shell.become
		return s.isGuest() && !isSpared
	})
}

func (c *Conn) endGuests(ctx context.Context, shell *Shell, which func(*Shell) bool) error {
	guests := &c.dialer.guests
	if guests.isEmpty() {
		return nil
	}
	identity, err := shell.Identity(ctx)
	if err != nil {
		return err
	}
	for _, other := range guests.on(identity.Kernel) {
		other.mu.Lock()
		other.endIdle(which)
		if !slices.ContainsFunc(other.idle, (*Shell).isGuest) {
			guests.remove(identity.Kernel, other)
		}
		other.mu.Unlock()
	}
	return nil
}
