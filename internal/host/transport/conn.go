package transport

import (
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/crypto/ssh"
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

// Conn returns a connection that is not yet open. All local hosts share one.
func (d *Dialer) Conn(target Target) *Conn {
	if target.Timeout == 0 {
		target.Timeout = d.Timeout
	}
	if !target.Local {
		return &Conn{target: target, dialer: d, room: maxSSHShells}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.local == nil {
		d.local = &Conn{target: target, dialer: d, room: max(1, min(maxLocalShells, fileBudget()*3/5/filesPerProcess))}
	}
	return d.local
}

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
		c.link = &localLink{localUser()}
	default:
		connected, err := c.dialer.connect(ctx, c.target)
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, &Unreachable{err}
		}
		c.link = connected
	}
	c.dialer.open.connected(c, c.link.files())
	return c.link, nil
}

// Use gives work a shell of a user, which nothing else uses meanwhile.
func (c *Conn) Use(ctx context.Context, become Become, work func(*Shell) error) error {
	defer c.dialer.open.hold(c)()
	for {
		shell, freed, err := c.take(ctx, become)
		if err != nil {
			return err
		} else if shell != nil {
			defer c.giveBack(shell)
			return work(shell)
		} else if freed == nil {
			continue
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// take returns a shell or, if there is no room for one, what to wait for before trying again.
func (c *Conn) take(ctx context.Context, become Become) (shell *Shell, freed <-chan struct{}, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, err := c.open(ctx)
	if err != nil {
		return nil, nil, err
	}
	if become.User == "" || become.User == l.user() {
		become = Become{}
	}
	if i := slices.IndexFunc(c.idle, func(s *Shell) bool { return s.become == become }); i >= 0 {
		shell, c.busy = c.idle[i], c.busy+1
		c.idle = slices.Delete(c.idle, i, i+1)
		return shell, nil, nil
	}
	if c.busy < c.room {
		shell, err = c.start(ctx, l, become)
		// A server with a low MaxSessions has refused one more, so those that it has must do.
		if !errors.As(err, new(*ssh.OpenChannelError)) || c.busy+len(c.idle) == 0 {
			return shell, nil, err
		}
		c.room = c.busy + len(c.idle)
		if len(c.idle) > 0 {
			return nil, nil, nil
		}
	}
	if c.freed == nil {
		c.freed = make(chan struct{})
	}
	return nil, c.freed, nil
}

// start lets go of the lock meanwhile, so that shells start side by side.
func (c *Conn) start(ctx context.Context, l link, become Become) (*Shell, error) {
	if c.busy++; c.busy+len(c.idle) > c.room {
		c.idle[0].close()
		c.idle = slices.Delete(c.idle, 0, 1)
	}
	c.mu.Unlock()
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
	if c.vacate(); shell.link == c.link && !shell.dead.Load() {
		c.idle = append(c.idle, shell)
	} else {
		shell.close()
	}
}

func (c *Conn) vacate() {
	if c.busy--; c.freed != nil {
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
