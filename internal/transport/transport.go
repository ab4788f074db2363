// Package transport reaches hosts, locally or over SSH, through one long-lived sh for each user.
// It owns all shell code and all quoting: callers pass paths and arguments as data.
package transport

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// Unreachable is the error of a host that cannot be reached, or that went away.
type Unreachable struct{ Err error }

func (u *Unreachable) Error() string { return u.Err.Error() }
func (u *Unreachable) Unwrap() error { return u.Err }

// IsUnreachable reports whether err means that the host is out of reach.
func IsUnreachable(err error) bool {
	var unreachable *Unreachable
	return errors.As(err, &unreachable)
}

// Target says how to reach a host. Empty fields come from the SSH configuration.
type Target struct {
	Local                  bool
	Address, User          string
	Port                   int
	Password               string
	KeyFile, KeyPassphrase string
	Args                   string // as for ssh: -J, -o, -F, -i
	HostKeyChecking        string
	Timeout                time.Duration
}

// Become names the user that a shell runs as, through sudo. The zero value is the login user.
type Become struct{ User, Password string }

// process is a running sh.
type process struct {
	stdin  io.WriteCloser
	stdout io.Reader
	stderr io.Reader
	close  func()
}

// link is one way to a machine.
type link interface {
	start(ctx context.Context) (*process, error)
	dial(ctx context.Context, network, address string) (net.Conn, error)
	user() string
	// broken is nil while the link works.
	broken() error
	close()
}

// Conn is a host. It connects on first use, and again after Reset.
type Conn struct {
	target Target
	dialer *Dialer

	mu     sync.Mutex
	link   link
	shells map[string]*Shell
}

// Conn returns a connection that is not yet open.
func (d *Dialer) Conn(target Target) *Conn {
	if target.Timeout == 0 {
		target.Timeout = d.Timeout
	}
	return &Conn{target: target, dialer: d, shells: map[string]*Shell{}}
}

// IsLocal reports whether the host is this machine.
func (c *Conn) IsLocal() bool { return c.target.Local }

func (c *Conn) open(ctx context.Context) (link, error) {
	if c.link != nil && c.link.broken() != nil {
		c.reset()
	}
	switch {
	case c.link != nil:
	case c.target.Local:
		c.link = localLink{}
	default:
		connected, err := c.dialer.connect(ctx, c.target)
		if ctx.Err() != nil && err != nil {
			return nil, context.Cause(ctx)
		} else if err != nil {
			return nil, &Unreachable{err}
		}
		c.link = connected
	}
	return c.link, nil
}

// Shell returns the host's shell for a user, starting it if need be.
func (c *Conn) Shell(ctx context.Context, become Become) (*Shell, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	l, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	if become.User != "" && become.User == l.user() {
		become = Become{}
	}
	if shell := c.shells[become.User]; shell != nil && !shell.dead.Load() {
		return shell, nil
	}
	shell, err := startShell(ctx, l, become, c.target.Timeout)
	if err == nil {
		c.shells[become.User] = shell
	}
	return shell, err
}

// Dial opens a TCP connection as the host would.
func (c *Conn) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	c.mu.Lock()
	l, err := c.open(ctx)
	c.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return l.dial(ctx, network, address)
}

// Reset ends the shells and the connection.
func (c *Conn) Reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reset()
}

func (c *Conn) reset() {
	if c.link != nil {
		c.link.close()
	}
	for _, shell := range c.shells {
		shell.close()
	}
	c.link, c.shells = nil, map[string]*Shell{}
}
