package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/runner/runner/internal/concurrent/pause"
)

// commandConn is the connection that a ProxyCommand provides.
type commandConn struct {
	net.Conn
	process *process
	stderr  *stderrWatch
	closing sync.Once
}

func (c *commandConn) Read(p []byte) (int, error)  { return c.process.stdout.Read(p) }
func (c *commandConn) Write(p []byte) (int, error) { return c.process.stdin.Write(p) }
func (c *commandConn) LocalAddr() net.Addr         { return &net.TCPAddr{} }
func (c *commandConn) RemoteAddr() net.Addr        { return &net.TCPAddr{} }

// Close reads standard error to its end first, since that says why a command gave up.
func (c *commandConn) Close() error {
	c.closing.Do(func() {
		_ = c.process.stdin.Close()
		c.stderr.awaitEnd()
		c.process.close()
	})
	return nil
}

// monitoredConn notes when the server last said anything.
type monitoredConn struct {
	net.Conn
	lastRead  atomic.Int64
	sawBanner atomic.Bool
	start     []byte
}

func (w *monitoredConn) Read(p []byte) (int, error) {
	n, err := w.Conn.Read(p)
	if n > 0 {
		w.lastRead.Store(time.Now().UnixNano())
		acknowledgeNow(w.Conn)
	}
	if !w.sawBanner.Load() {
		w.start = append(w.start[max(0, len(w.start)-3):], p[:n]...)
		w.sawBanner.Store(strings.Contains(string(w.start), "SSH-"))
	}
	return n, err
}

type sshLink struct {
	client *ssh.Client
	conn   *monitoredConn
	login  string
	done   chan struct{}
	cause  atomic.Pointer[error]

	forwardsAgent bool
	environment   []string
	terminals     sync.Map

	// hadSession tells a server that allows no more sessions from one that allows none.
	hadSession atomic.Bool
	spare      spareSession
	// overflow is a further connection, for the sessions that MaxSessions does not allow on this one. ssh does the same.
	overflow     *sshLink
	overflowMu   sync.Mutex
	connectAgain func(context.Context) (*sshLink, error)
}

func (l *sshLink) fail(err error) {
	l.cause.CompareAndSwap(nil, &err)
	_ = l.conn.Close()
}

// watch sends keep-alives, and ends a connection that stays silent.
func (l *sshLink) watch(timeout time.Duration) {
	var asking sync.WaitGroup
	defer close(l.done)
	defer asking.Wait()
	closed := make(chan struct{})
	asking.Go(func() {
		_ = l.client.Wait()
		l.fail(errors.New("the connection closed"))
		close(closed)
	})
	ticker := time.NewTicker(timeout / 2)
	defer ticker.Stop()
	for {
		select {
		case <-closed:
			return
		case <-ticker.C:
		}
		if quiet := time.Since(time.Unix(0, l.conn.lastRead.Load())); quiet > silenceFactor*timeout {
			l.fail(fmt.Errorf("it has not answered for %s", quiet.Round(time.Second)))
		} else if quiet > timeout {
			asking.Go(func() { _, _, _ = l.client.SendRequest("keepalive@openssh.com", true, nil) })
		}
	}
}

func (l *sshLink) start(ctx context.Context) (*process, error) {
	p, err := l.startSession(ctx)
	if l.isFull(err) {
		// sshd frees a session a moment after it was closed.
		_ = pause.For(ctx, 20*time.Millisecond)
		p, err = l.startSession(ctx)
	}
	if l.isFull(err) {
		return l.startOnOverflow(ctx)
	}
	if err == nil {
		return p, nil
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return nil, &Unreachable{fmt.Errorf("cannot start a shell: %w", cmp.Or(l.broken(), err))}
}

func (l *sshLink) isFull(err error) bool {
	return errors.As(err, new(*ssh.OpenChannelError)) && l.hadSession.Load()
}

func (l *sshLink) startOnOverflow(ctx context.Context) (*process, error) {
	l.overflowMu.Lock()
	defer l.overflowMu.Unlock()
	if err := l.broken(); err != nil {
		return nil, &Unreachable{err}
	}
	if l.overflow == nil {
		overflow, err := l.connectAgain(ctx)
		if err != nil {
			return nil, &Unreachable{fmt.Errorf("sshd allows no more sessions on one connection, and a further one failed: %w", err)}
		}
		l.overflow = overflow
	}
	p, err := l.overflow.start(ctx)
	if l.overflow.broken() != nil {
		l.fail(l.overflow.broken())
	}
	return p, err
}

func (l *sshLink) startSession(ctx context.Context) (*process, error) {
	defer context.AfterFunc(ctx, func() { l.fail(context.Cause(ctx)) })()
	channel, exited, err := l.takeSession()
	if err != nil {
		return nil, err
	}
	if l.forwardsAgent {
		_, _ = channel.SendRequest("auth-agent-req@openssh.com", false, nil)
	}
	for _, pair := range l.environment {
		name, value, _ := strings.Cut(pair, "=")
		_, _ = channel.SendRequest("env", false, ssh.Marshal(struct{ Name, Value string }{name, value}))
	}
	// Not waiting for the answer saves a round trip; a refusal shows as a closed channel.
	if _, err := channel.SendRequest("exec", false, ssh.Marshal(struct{ Command string }{"exec sh"})); err != nil {
		return nil, err
	}
	// Reads go through a pipe, so that closing ends them even when the host is silent.
	stdout, feed := io.Pipe()
	go func() {
		_, err := io.CopyBuffer(feed, channel, make([]byte, 8<<10))
		feed.CloseWithError(err)
	}()
	return &process{stdin: channelInput{channel}, stdout: stdout, stderr: channel.Stderr(), exited: exited, close: func() {
		_, _ = stdout.Close(), channel.Close()
	}}, nil
}

type channelInput struct{ ssh.Channel }

func (c channelInput) Close() error { return c.CloseWrite() }

func (l *sshLink) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := l.client.DialContext(ctx, network, address)
	var refused *ssh.OpenChannelError
	if errors.As(err, &refused) && refused.Reason == ssh.Prohibited {
		return nil, fmt.Errorf("%w, so %s cannot be reached through it. Set AllowTcpForwarding to local in its sshd_config",
			ErrNoForwarding, address)
	}
	return conn, err
}

// ErrNoForwarding is the error of an sshd that will not open connections for its clients.
var ErrNoForwarding = errors.New("the host's sshd forbids forwarding")

func (l *sshLink) needsTerminal() *sync.Map { return &l.terminals }

func (l *sshLink) user() string { return l.login }

func (l *sshLink) files() int {
	if _, proxied := l.conn.Conn.(*commandConn); proxied {
		return filesPerProcess
	}
	return 1
}

func (l *sshLink) broken() error {
	if cause := l.cause.Load(); cause != nil {
		return *cause
	}
	return nil
}

func (l *sshLink) close() {
	l.fail(errors.New("the connection was closed"))
	<-l.done
	l.overflowMu.Lock()
	defer l.overflowMu.Unlock()
	if l.overflow != nil {
		l.overflow.close()
	}
}
