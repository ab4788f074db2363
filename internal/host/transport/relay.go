package transport

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"
)

//go:embed relay.sh
var relayLibrary string

var errNoRelay = errors.New("the host has no program to make the connection instead: bash, BusyBox's nc or python3, " +
	"and for a Unix socket python3. Install one, or allow forwarding in sshd_config and authorized_keys")

// relay connects through a program on the host, in a session of its own.
func (c *Conn) relay(ctx context.Context, l link, network, address string) (net.Conn, error) {
	host, port, err := splitAddress(network, address)
	if err != nil {
		return nil, err
	}
	shell, pid, err := c.startRelay(ctx, l, host, port)
	if err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotTried, context.Cause(ctx))
	}
	if err != nil {
		// Only its text is kept, since a session that was refused does not make the host unreachable.
		return nil, fmt.Errorf("cannot reach %s: %w, and %s", address, ErrNoForwarding, err.Error())
	}
	stop := context.AfterFunc(ctx, shell.close)
	err = shell.awaitConnection()
	if !stop() {
		c.endRelay(ctx, pid)
		return nil, context.Cause(ctx)
	}
	if err != nil {
		shell.close()
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	return shell.asConn(), nil
}

// splitAddress gives no port for a Unix socket.
func splitAddress(network, address string) (host, port string, err error) {
	if network == "unix" {
		return address, "", nil
	}
	host, port, err = net.SplitHostPort(address)
	if err != nil || host == "" || port == "" || host[0] == '-' {
		return "", "", fmt.Errorf("%q is not a host and a port", address)
	}
	return host, port, nil
}

// startRelay returns a shell that is busy connecting, and its process id.
func (c *Conn) startRelay(ctx context.Context, l link, host, port string) (*Shell, string, error) {
	// A start that is cancelled ends the host's whole connection, which one dial that is given up must not.
	shell, err := startShell(context.WithoutCancel(ctx), l, Become{}, c.target.Timeout)
	if err != nil {
		return nil, "", err
	}
	body := &script{takesInput: true}
	body.code(relayLibrary).call("r_relay", host, port)
	var pid []byte
	var status int
	err = shell.request(ctx, body, nil, func(r *replies) (err error) {
		pid, status, err = r.bytes()
		return err
	})
	if err == nil && status != 0 {
		err = errNoRelay
	}
	if err != nil {
		shell.close()
		return nil, "", err
	}
	return shell, string(pid), nil
}

func (s *Shell) awaitConnection() error {
	var complaint string
	for {
		line, err := s.reader.ReadSlice('\n')
		if string(line) == "connected\n" {
			return nil
		}
		complaint = cmp.Or(complaint, strings.TrimSpace(string(line)))
		if err != nil {
			return errors.New(cmp.Or(complaint, "the connection failed"))
		}
	}
}

// endRelay ends a program that is still connecting. It would take up one of the few sessions that sshd allows, for minutes.
func (c *Conn) endRelay(ctx context.Context, pid string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	_ = c.Use(ctx, Become{}, func(shell *Shell) error {
		_, err := shell.Run(ctx, Command{Argv: []string{"sh", "-c", `kill "$0"`, pid}})
		return err
	})
}

// asConn gives a relay's input and output the deadlines of a net.Conn. Either side's end closes both.
func (s *Shell) asConn() net.Conn {
	near, far := net.Pipe()
	go func() {
		_, _ = io.Copy(far, s.reader)
		_ = far.Close()
	}()
	go func() {
		_, err := io.Copy(s.process.stdin, far)
		if err != nil {
			_, _ = io.Copy(io.Discard, far) // The server has stopped reading, but its answer is still to be passed on.
		}
		s.close()
	}()
	return near
}
