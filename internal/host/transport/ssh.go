package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/skeema/knownhosts"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport/sshconfig"
)

const (
	// silenceFactor times the timeout is how long a host may say nothing before it counts as gone.
	silenceFactor = 3
	maxJumps      = 8
	maxAttempts   = 8
)

// Dialer holds what the connections of one run share: configuration, keys, known hosts and bastions.
type Dialer struct {
	Timeout         time.Duration
	KnownHosts      string
	HostKeyChecking string
	// ReadOnly keeps accepted host keys in memory only.
	ReadOnly bool
	// Ask puts a question to the user. It is nil when there is no terminal.
	Ask func(question string, secret bool) (string, error)

	configs    once.Map[string, sshconfig.Config]
	hostKeys   once.Map[string, *knownhosts.HostKeyDB]
	agents     once.Map[string, []ssh.Signer]
	keys       once.Map[[2]string, ssh.Signer]
	publicKeys once.Map[string, ssh.PublicKey]

	askMu      sync.Mutex
	answered   atomic.Int64
	accepted   map[string]string
	handshakes handshakeLimit
	open       openConns
	guests     guests
	locals     map[string]*Conn
	mu         sync.Mutex
	bastions   map[string]*bastion
	closers    []io.Closer
}

// Close ends the connections to bastions and the agent.
func (d *Dialer) Close() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, b := range d.bastions {
		if b.link != nil {
			b.link.close()
		}
	}
	for _, closer := range d.closers {
		_ = closer.Close()
	}
}

func (d *Dialer) connect(ctx context.Context, target Target) (*sshLink, error) {
	settings, err := d.resolve(ctx, target)
	if err != nil {
		return nil, err
	}
	l, err := d.connectTo(ctx, settings, 0)
	if err != nil {
		return nil, err
	}
	l.connectAgain = func(ctx context.Context) (*sshLink, error) { return d.connect(ctx, target) }
	return l, nil
}

// connectTo tries again only when the server hung up before saying a word, as sshd does under load.
func (d *Dialer) connectTo(ctx context.Context, s *settings, jumps int) (*sshLink, error) {
	var via *sshLink
	for attempt := 1; ; attempt++ {
		var err error
		if s.jump != "" {
			via, err = d.bastion(ctx, s, jumps)
		}
		if err != nil {
			return nil, err
		}
		if err := d.handshakes.enter(ctx); err != nil {
			return nil, err
		}
		l, dropped, err := d.handshake(ctx, s, via)
		d.handshakes.leave(dropped)
		if !dropped || attempt == maxAttempts {
			return l, err
		}
		if err := pause.For(ctx, min(25*time.Millisecond<<attempt, time.Second)+rand.N(50*time.Millisecond)); err != nil {
			return nil, err
		}
	}
}

func (d *Dialer) handshake(ctx context.Context, s *settings, via *sshLink) (l *sshLink, dropped bool, err error) {
	config, err := d.clientConfig(s)
	if err != nil {
		return nil, false, err
	}
	raw, err := s.open(ctx, via)
	if err != nil {
		return nil, errors.Is(err, syscall.ECONNRESET), fmt.Errorf("cannot connect to %s: %w", s.address(), err)
	}
	l = &sshLink{conn: &monitoredConn{Conn: raw}, login: s.user, done: make(chan struct{})}
	defer context.AfterFunc(ctx, func() { _ = raw.Close() })()
	finished, timedOut := make(chan struct{}), make(chan bool, 1)
	go func() { timedOut <- d.expire(raw, s.timeout, finished) }()
	conn, channels, requests, err := ssh.NewClientConn(l.conn, s.address(), config)
	close(finished)
	if err != nil {
		_ = raw.Close()
		if <-timedOut {
			return nil, false, fmt.Errorf("%s did not finish the SSH handshake within %s", s.address(), s.timeout)
		}
		return nil, !l.conn.sawBanner.Load() && ctx.Err() == nil, s.explain(err, raw)
	}
	l.client = ssh.NewClient(conn, channels, requests)
	if s.options.Flag("ForwardAgent", false) && s.agent != "" {
		l.forwardsAgent = agent.ForwardToRemote(l.client, s.agent) == nil
	}
	l.environment = s.options.Environment(os.Environ())
	go l.watch(s.timeout)
	return l, false, nil
}

// expire closes a connection whose handshake takes too long. Time spent on a question to the user does not count.
func (d *Dialer) expire(conn net.Conn, timeout time.Duration, finished <-chan struct{}) bool {
	for {
		select {
		case <-finished:
			return false
		case <-time.After(timeout):
		}
		if d.askMu.TryLock() {
			d.askMu.Unlock()
			if time.Since(time.Unix(0, d.answered.Load())) > timeout {
				_ = conn.Close()
				return true
			}
		}
	}
}

func (s *settings) explain(err error, raw net.Conn) error {
	var refused *hostKeyError
	if errors.As(err, &refused) {
		return refused
	}
	if strings.Contains(err.Error(), "unable to authenticate") || strings.Contains(err.Error(), "authentication failures") {
		offered := "No key was found"
		if len(s.offered) > 0 {
			offered = "Offered: " + strings.Join(s.offered, ", ")
		}
		return fmt.Errorf("%s refused the login as %s. %s. Check the user (-u, ansible_user) and the key (--private-key, "+
			"ansible_ssh_private_key_file, or the agent), or give a password with -k", s.address(), s.user, offered)
	}
	if proxy, ok := raw.(*commandConn); ok {
		return fmt.Errorf("ProxyCommand for %s failed: %w: %s", s.address(), err, proxy.stderr.text())
	}
	return fmt.Errorf("cannot log in to %s: %w", s.address(), err)
}

func (s *settings) open(ctx context.Context, via *sshLink) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	switch {
	case via != nil:
		return via.dial(ctx, "tcp", s.address())
	case s.options.ProxyCommand() != "":
		p, err := spawn(exec.Command("sh", "-c", s.options.ProxyCommand()))
		if err != nil {
			return nil, err
		}
		return &commandConn{process: p, stderr: watchStderr(p, Become{})}, nil
	}
	return s.dialDirectly(ctx)
}
