// Package host is a machine as modules see it. It remembers what was looked at until anything
// may have changed, gathers facts, and in a check keeps the files as they would have become.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"sync"
	"sync/atomic"

	"github.com/runner/runner/internal/transport"
)

// Clock ticks whenever anything, on any host or cluster, may have changed. It is one for the whole run,
// since two inventory names can be one machine, and one host's command can change another.
type Clock struct{ ticks atomic.Int64 }

// Tick marks a possible change.
func (c *Clock) Tick() { c.ticks.Add(1) }

// Now is equal at two moments only if nothing was changed between them.
func (c *Clock) Now() int64 { return c.ticks.Load() }

// Machine is one host, shared by all tasks that run on it.
type Machine struct {
	conn  *transport.Conn
	clock *Clock

	mu     sync.Mutex
	caches map[string]*cache
	unsure bool

	// logins holds each user's answer to WhoAmI, until the connection is dropped.
	logins map[string]transport.Finding

	overlay overlay
}

// New returns a machine that is not yet connected.
func New(conn *transport.Conn, clock *Clock) *Machine {
	return &Machine{conn: conn, clock: clock, caches: map[string]*cache{}, logins: map[string]transport.Finding{}}
}

// Close ends the connection.
func (m *Machine) Close() { m.conn.Reset() }

// Unsure reports whether a check skipped something on this host whose effects it cannot foresee.
func (m *Machine) Unsure() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.unsure
}

// MarkUnsure notes such a skip.
func (m *Machine) MarkUnsure() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.unsure = true
}

// Session is one task's use of a machine, as one user.
type Session struct {
	*Machine
	Become transport.Become
	Env    map[string]string
	// Ahead returns more probes to send along when the host has to be asked anyway.
	Ahead func() []transport.Probe
	// Pretending makes looks see what a check would have changed.
	Pretending bool

	// Reused says that a finding came from before this task began.
	Reused bool
	// own holds what this task has asked itself, which changes on other hosts do not outdate.
	own map[transport.Probe]transport.Finding
}

// IsLocal reports whether the host is the control machine.
func (s *Session) IsLocal() bool { return s.conn.IsLocal() }

// Environment is the task's environment attribute.
func (s *Session) Environment() map[string]string { return s.Env }

// As returns a session on the same machine for another user.
func (s *Session) As(become transport.Become) *Session {
	return &Session{Machine: s.Machine, Become: become, Env: s.Env, Pretending: s.Pretending}
}

func (s *Session) shell(ctx context.Context) (*transport.Shell, error) {
	return s.conn.Shell(ctx, s.Become)
}

// Identity returns the user's home folder and umask.
func (s *Session) Identity(ctx context.Context) (home string, umask fs.FileMode, err error) {
	shell, err := s.shell(ctx)
	if err != nil {
		return "", 0, err
	}
	return shell.Identity(ctx)
}

// IsRoot reports whether the session's user is root.
func (s *Session) IsRoot(ctx context.Context) (bool, error) {
	shell, err := s.shell(ctx)
	return err == nil && shell.User() == "root", err
}

// changing outdates all findings, both now and when the change is over.
func (s *Session) changing() func() {
	s.own = nil
	s.clock.Tick()
	return s.clock.Tick
}

// Run runs a command, with the task's environment under the command's own.
func (s *Session) Run(ctx context.Context, command transport.Command) (transport.Output, error) {
	shell, err := s.shell(ctx)
	if err != nil {
		return transport.Output{}, err
	}
	env := map[string]string{}
	maps.Copy(env, s.Env)
	maps.Copy(env, command.Env)
	command.Env = env
	defer s.changing()()
	return shell.Run(ctx, command)
}

// Apply changes files.
func (s *Session) Apply(ctx context.Context, changes ...transport.Change) error {
	shell, err := s.shell(ctx)
	if err != nil {
		return &transport.Failed{Message: err.Error(), Cause: err}
	}
	defer s.changing()()
	return shell.Apply(ctx, changes)
}

// Download streams a file to w.
func (s *Session) Download(ctx context.Context, path string, w io.Writer) error {
	shell, err := s.shell(ctx)
	if err != nil {
		return err
	} else if s.seesOverlay() {
		return s.downloadThroughOverlay(ctx, shell, path, w)
	}
	return shell.Download(ctx, path, w)
}

// Dial opens a TCP connection from the host.
func (s *Session) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return s.conn.Dial(ctx, network, address)
}

// Reconnect drops the connection; the next use opens a new one.
func (s *Session) Reconnect() {
	defer s.changing()()
	s.conn.Reset()
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.logins)
}

// ReadPrivileged reads a file as this user or, failing that, through sudo. The error is fs.ErrNotExist if it is not there.
func (s *Session) ReadPrivileged(ctx context.Context, path string) ([]byte, error) {
	read := func(as *Session) ([]byte, error) {
		stat := transport.Probe{Kind: transport.StatProbe, Subject: path}
		content := transport.Probe{Kind: transport.ReadProbe, Subject: path}
		found, err := as.lookAll(ctx, []transport.Probe{stat, content})
		if err = cmp.Or(err, found[stat].Err, found[content].Err); err == nil && !found[stat].Info.Exists {
			err = fs.ErrNotExist
		}
		return found[content].Output, err
	}
	data, err := read(s)
	if errors.Is(err, fs.ErrPermission) {
		if data, err = read(s.As(transport.Become{User: "root", Password: s.Become.Password})); err != nil &&
			!errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("cannot read %s, even with sudo: %w", path, err)
		}
	}
	return data, err
}
