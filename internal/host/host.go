// Package host is a machine as modules see it. It remembers what was looked at until that
// may have changed, gathers facts, and in a check keeps the files as they would have become.
package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path/filepath"
	"sync"

	"github.com/runner/runner/internal/host/transport"
)

// Machine is one host, shared by all tasks that run on it.
type Machine struct {
	conn  *transport.Conn
	clock *Clock

	mu     sync.Mutex
	caches map[string]cache
	unsure bool

	// logins holds each user's answer to WhoAmI, and identities that of their shell.
	logins     perLogin[transport.Finding]
	identities perLogin[transport.Identity]

	overlay overlay
}

// New returns a machine that is not yet connected.
func New(conn *transport.Conn, clock *Clock) *Machine {
	clock.machines.Add(1)
	return &Machine{conn: conn, clock: clock, caches: map[string]cache{}}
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
	// Watch, if set, is handed what the task's commands print, while they run.
	Watch func(stream transport.Stream, piece []byte)
	// CheckRun makes looks see what a check would have changed.
	CheckRun bool
	// FillsCache lets looks add to the host's cache of checksums.
	FillsCache bool
	// ExpectsWrites has a new shell tell at once who it is, which the result of a new file needs.
	ExpectsWrites bool

	// reused holds the answers that this task has taken from before it began.
	reused cache
	// own holds what this task has asked itself, which changes on other hosts do not outdate.
	own cache
	// distrusts says that only those count. asked says that the task has added to the machine's findings.
	distrusts, asked bool
	// loginChange is nil until the task first needs a shell. See lastLoginChange.
	loginChange *moment
}

// IsLocal reports whether the host is the control machine.
func (s *Session) IsLocal() bool { return s.conn.IsLocal() }

// LocalPath is the name by which this program finds a file that a task on the control machine has named.
func (s *Session) LocalPath(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.conn.Dir(), name)
}

// Environment is the task's environment attribute.
func (s *Session) Environment() map[string]string { return s.Env }

// As returns a session on the same machine for another user.
func (s *Session) As(become transport.Become) *Session {
	return &Session{Machine: s.Machine, Become: become, Env: s.Env, CheckRun: s.CheckRun}
}

func (s *Session) knownIdentity() (transport.Identity, bool) { return s.identities.get(s) }

// identity is kept, so that a task whose findings are at hand needs no connection.
func (s *Session) identity(ctx context.Context) (identity transport.Identity, err error) {
	identity, known := s.knownIdentity()
	if known {
		return identity, nil
	}
	err = s.use(ctx, func(shell *transport.Shell) (err error) {
		if probes := s.loginProbes(); probes != nil {
			found, err := shell.Look(ctx, probes)
			if err != nil {
				return err
			}
			s.noteLogin(found)
		}
		identity, err = s.identify(ctx, shell)
		return err
	})
	return identity, err
}

func (s *Session) identify(ctx context.Context, shell *transport.Shell) (transport.Identity, error) {
	identity, err := shell.Identity(ctx)
	if err == nil {
		s.identities.set(s, identity)
	}
	return identity, err
}

// Identity returns the user's home folder and umask.
func (s *Session) Identity(ctx context.Context) (home string, umask fs.FileMode, err error) {
	identity, err := s.identity(ctx)
	return identity.Home, identity.Umask, err
}

// IsRoot reports whether the session's user is root.
func (s *Session) IsRoot(ctx context.Context) (bool, error) {
	identity, err := s.identity(ctx)
	return identity.User == "root", err
}

// changing outdates the findings that rest on some places, or with none named all findings, both now and when the change is over.
func (s *Session) changing(places ...place) func() {
	s.own = nil
	s.clock.touch(places)
	return func() { s.clock.touch(places) }
}

// Run runs a command, with the task's environment under the command's own.
func (s *Session) Run(ctx context.Context, command transport.Command) (out transport.Output, err error) {
	command = s.withEnvironment(command)
	command.Watch = s.Watch
	err = s.orLogin(command.AsLogin).use(ctx, func(shell *transport.Shell) (err error) {
		if err := s.conn.EndGuests(ctx, shell); err != nil {
			return err
		}
		defer s.changing()()
		out, err = shell.Run(ctx, command)
		return err
	})
	return out, err
}

// Download streams a file to w.
func (s *Session) Download(ctx context.Context, path string, w io.Writer) error {
	if s.seesOverlay() {
		return s.downloadThroughOverlay(ctx, path, w)
	}
	return s.download(ctx, path, w)
}

func (s *Session) download(ctx context.Context, path string, w io.Writer) error {
	return s.use(ctx, func(shell *transport.Shell) error { return shell.Download(ctx, path, w) })
}

// Dial opens a TCP connection from the host.
func (s *Session) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	return s.conn.Dial(ctx, network, address)
}

// Reconnect drops the connection; the next use opens a new one.
func (s *Session) Reconnect() {
	s.conn.Reset()
	s.clock.Tick()
	s.own, s.loginChange = nil, nil
}

// ReadPrivileged reads a file as this user or, failing that, through sudo. The error is fs.ErrNotExist if it is not there.
func (s *Session) ReadPrivileged(ctx context.Context, path string) ([]byte, error) {
	data, err := s.readAfresh(ctx, path)
	if !errors.Is(err, fs.ErrPermission) {
		return data, err
	}
	root := s.Become
	root.User = "root"
	data, err = s.As(root).readAfresh(ctx, path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read %s, even with %s: %w", path, root.Method, err)
	}
	return data, err
}

func (s *Session) readAfresh(ctx context.Context, path string) ([]byte, error) {
	stat := statProbe(path)
	content := transport.Probe{Kind: transport.ReadProbe, Subject: path}
	found, err := s.lookAll(ctx, []transport.Probe{stat, content})
	if err := cmp.Or(err, found[stat].Err, found[content].Err); err != nil {
		return nil, err
	}
	if !found[stat].Info.Exists {
		return nil, fs.ErrNotExist
	}
	return found[content].Output, nil
}
