package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"golang.org/x/crypto/ssh"
)

// ErrNotTried is the error of a Dial whose time ran out before the host could try the address.
var ErrNotTried = errors.New("the host had not begun to connect")

// Dial opens a connection as the host would: through sshd or, if that will not forward it, through a program on the host.
// The error is ErrNoForwarding if neither can be used, which says nothing about the address.
func (c *Conn) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	release := c.dialer.open.hold(c)
	tunnel, err := c.tunnel(ctx, network, address)
	if err != nil {
		release()
		return nil, err
	}
	return heldTunnel{tunnel, sync.OnceFunc(release)}, nil
}

func (c *Conn) tunnel(ctx context.Context, network, address string) (net.Conn, error) {
	c.mu.Lock()
	l, err := c.open(ctx)
	c.mu.Unlock()
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotTried, err)
	}
	if err != nil {
		return nil, err
	}
	tunnel, err := l.dial(ctx, network, address)
	if mayBeForbidden(network, err) {
		tunnel, err = c.relay(ctx, l, network, address)
	}
	if err != nil && l.broken() != nil {
		return nil, &Unreachable{fmt.Errorf("lost the host: %w", l.broken())}
	}
	return tunnel, err
}

// mayBeForbidden is false only where sshd has surely tried to connect. OpenSSH reports a forbidden Unix socket as a failed connection.
func mayBeForbidden(network string, err error) bool {
	refusal, refused := errors.AsType[*ssh.OpenChannelError](err)
	if refused {
		return refusal.Reason != ssh.ConnectionFailed || network == "unix"
	}
	return errors.Is(err, ErrNoForwarding)
}

// heldTunnel keeps its host's connection from being closed to make room.
type heldTunnel struct {
	net.Conn
	release func()
}

func (t heldTunnel) Close() error {
	defer t.release()
	return t.Conn.Close()
}
