package transport

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
)

const (
	// sshd allows 10 sessions on a connection, and each shell may need a second, to upload or to stop a command.
	maxSSHShells   = 4
	maxLocalShells = 256
	// filesPerProcess is a child's three pipes and its handle.
	filesPerProcess = 4
)

// Conn is a host. It connects on first use, and again after Reset or when its connection had to make room for others.
// It has more than one shell for a user only while several hosts delegate to it.
type Conn struct {
	target Target
	dialer *Dialer

	mu   sync.Mutex
	link link
	idle []*Shell
	// busy shells are in use or starting. With the idle ones, there are at most room.
	busy, room int
	// freed is closed when a shell is given back.
	freed chan struct{}

	// This belongs to the dialer's openConns.
	tenancy
}

// Conn returns a connection that is not yet open. All local hosts share one for each folder.
func (d *Dialer) Conn(target Target) *Conn {
	if target.Timeout == 0 {
		target.Timeout = d.Timeout
	}
	if !target.Local {
		return &Conn{target: target, dialer: d, room: maxSSHShells}
	}
	return d.localConn(target)
}

// Dir is the folder in which the shells of a local host start, or "".
func (c *Conn) Dir() string { return c.target.Dir }

// IsLocal reports whether the host is this machine.
func (c *Conn) IsLocal() bool { return c.target.Local }

// open needs the lock.
func (c *Conn) open(ctx context.Context) (link, error) {
	if c.link != nil && c.link.broken() != nil {
		c.reset()
	}
	switch {
	case c.link != nil:
		return c.link, nil
	case c.target.Local:
		c.link = &localLink{login: localUser(), dir: c.target.Dir}
	default:
		connected, err := c.dialer.connect(ctx, c.target)
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		}
		if err != nil {
			return nil, &Unreachable{err}
		}
		c.link = connected
	}
	c.dialer.open.connected(c, c.link.files())
	return c.link, nil
}

// Use gives work a shell of a user, which nothing else uses meanwhile.
func (c *Conn) Use(ctx context.Context, become Become, work func(*Shell) error) error {
	return c.UseSince(ctx, become, time.Time{}, work)
}

// UseSince is Use for a shell that was started after some moment, and so has what a login and sudo have given since.
func (c *Conn) UseSince(ctx context.Context, become Become, since time.Time, work func(*Shell) error) error {
	asked := time.Now()
	leave, err := c.dialer.open.enter(ctx, c)
	if err != nil {
		return err
	}
	defer leave()
	for {
		shell, freed, err := c.take(ctx, become, since)
		waits.Note(ctx, waits.Login, asked)
		if err != nil {
			return err
		}
		if shell != nil {
			defer c.giveBack(shell)
			return work(shell)
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// take returns a shell or, if there is no room for one, what to wait for before trying again.
func (c *Conn) take(ctx context.Context, become Become, since time.Time) (shell *Shell, freed <-chan struct{}, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, err := c.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	if become.User == "" || become.User == l.user() {
		become = Become{}
	}
	c.endIdle(func(s *Shell) bool {
		// Without SSH and sudo, a shell has only what it inherits from this program, which never changes.
		inherits := c.target.Local && s.become.User == ""
		return s.started.Before(since) && !inherits && s.resident == nil
	})
	if i := slices.IndexFunc(c.idle, func(s *Shell) bool { return s.become == become && s.resident == nil }); i >= 0 {
		shell = c.idle[i]
		c.idle = slices.Delete(c.idle, i, i+1)
		c.busy++
		return shell, nil, nil
	}
	if c.busy < c.room {
		shell, err = c.start(ctx, l, become)
		return shell, nil, err
	}
	if c.freed == nil {
		c.freed = make(chan struct{})
	}
	return nil, c.freed, nil
}

// endIdle needs the lock, and keeps it until the shells have gone.
func (c *Conn) endIdle(which func(*Shell) bool) {
	c.idle = slices.DeleteFunc(c.idle, func(s *Shell) bool {
		if !which(s) {
			return false
		}
		s.end()
		return true
	})
}

// start lets go of the lock meanwhile, so that shells start side by side.
func (c *Conn) start(ctx context.Context, l link, become Become) (*Shell, error) {
	c.busy++
	if c.busy+len(c.idle) > c.room {
		c.idle[0].end()
		c.idle = slices.Delete(c.idle, 0, 1)
	}
	c.mu.Unlock()
	if c.target.Local {
		c.dialer.endIdleLocalsBut(c)
	}
	shell, err := startShell(ctx, l, become, c.target.Timeout)
	c.mu.Lock()
	if err != nil {
		c.vacate()
	}
	return shell, err
}

func (c *Conn) giveBack(shell *Shell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.vacate()
	if shell.link != c.link || shell.isClosed() || !shell.greeted.Load() {
		shell.close()
		return
	}
	c.idle = append(c.idle, shell)
	if shell.isGuest() {
		c.dialer.guests.add(shell.identity.Kernel, c)
	}
}

func (c *Conn) vacate() {
	c.busy--
	if c.freed != nil {
		close(c.freed)
		c.freed = nil
	}
}

// Reset ends the connection and the shells. A local shell that is in use ends when its work does.
func (c *Conn) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reset()
}

func (c *Conn) reset() {
	if c.link != nil {
		c.link.close()
		c.dialer.open.connected(c, 0)
	}
	for _, shell := range c.idle {
		shell.close()
	}
	c.link, c.idle = nil, nil
}
