//go:build live

package live

import (
	"fmt"
	"io"
	"net"
	"os/exec"
	"runtime"
	"syscall"

	"github.com/runner/runner/tests/lab"
)

// network is a network namespace with nothing but loopback. Operators listen on all addresses, and
// several on one port, with no flag to change either.
type network struct {
	work      chan func()
	closed    chan struct{}
	listeners []net.Listener
}

// newNetwork makes one in which each of the loopback addresses in reach leads to the same address outside.
func newNetwork(reach []string) (*network, error) {
	n := &network{work: make(chan func()), closed: make(chan struct{})}
	go func() {
		runtime.LockOSThread() // never unlocked, so the thread ends with its namespace
		for {
			select {
			case work := <-n.work:
				work()
			case <-n.closed:
				return
			}
		}
	}()
	err := n.inside(func() error {
		busybox, err := lab.Tool("busybox")
		if err != nil {
			return err
		}
		if err := syscall.Unshare(syscall.CLONE_NEWNET); err != nil {
			return fmt.Errorf("a network namespace needs root: %w", err)
		}
		err = exec.Command(busybox, "ip", "link", "set", "lo", "up").Run()
		for i := 0; err == nil && i < len(reach); i++ {
			err = n.forward(reach[i], func() (net.Conn, error) { return net.Dial("tcp", reach[i]) })
		}
		return err
	})
	if err != nil {
		n.close()
	}
	return n, err
}

// inside does work on the namespace's thread. The sockets and processes that it makes stay in the namespace.
func (n *network) inside(work func() error) error {
	result := make(chan error, 1)
	select {
	case n.work <- func() { result <- work() }:
		return <-result
	case <-n.closed:
		return net.ErrClosed
	}
}

func (n *network) dial(port int) (conn net.Conn, err error) {
	err = n.inside(func() (err error) {
		conn, err = net.Dial("tcp", fmt.Sprint("127.0.0.1:", port))
		return err
	})
	return conn, err
}

// expose leads an address outside to a port inside.
func (n *network) expose(address string, port int) error {
	return n.forward(address, func() (net.Conn, error) { return n.dial(port) })
}

func (n *network) forward(address string, dial func() (net.Conn, error)) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	n.listeners = append(n.listeners, listener)
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := dial(); err != nil {
				_ = near.Close()
			} else {
				go pipe(near, far)
				go pipe(far, near)
			}
		}
	}()
	return nil
}

func (n *network) close() {
	for _, listener := range n.listeners {
		_ = listener.Close()
	}
	close(n.closed)
}
