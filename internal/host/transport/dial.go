package transport

import (
	"context"
	"net"
	"sync"
)

// Dial opens a TCP connection as the host would.
func (c *Conn) Dial(ctx context.Context, network, address string) (tunnel net.Conn, err error) {
	release := c.dialer.open.hold(c)
	c.mu.Lock()
	l, err := c.open(ctx)
	c.mu.Unlock()
	if err == nil {
		tunnel, err = l.dial(ctx, network, address)
	}
	if err != nil {
		release()
		return nil, err
	}
	return heldTunnel{tunnel, sync.OnceFunc(release)}, nil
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
