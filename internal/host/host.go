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
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runner/runner/internal/transport"
)

// Clock ticks whenever anything, on any host or cluster, may have changed. It is one for the whole run,
// since two inventory names can be one machine, and one host's command can change another.
type Clock struct{ ticks atomic.Int64 }

// Tick marks a possible change.
func (c *Clock) Tick() { c.ticks.Add(1) }

// Now is equal at two moments only if nothing was changed between them.
func (c *Clock) Now() int64 { return c.ticks.Load() }

// maxAge bounds how long a finding is believed when this run changes nothing, as others may.
const maxAge = time.Minute

// Machine is one host, shared by all tasks that run on it.
type Machine struct {
	conn  *transport.Conn
	clock *Clock

	mu     sync.Mutex
	caches map[string]*cache
	unsure bool

	overlay overlay
}

type cache struct {
	tick     int64
	filled   time.Time
	findings map[transport.Probe]transport.Finding
}

// New returns a machine that is not yet connected.
func New(conn *transport.Conn, clock *Clock) *Machine {
	return &Machine{conn: conn, clock: clock, caches: map[string]*cache{}}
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

// Expand replaces a leading "~" with the user's home folder.
func (s *Session) Expand(ctx context.Context, path string) (string, error) {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path, nil
	}
	home, _, err := s.Identity(ctx)
	return home + path[1:], err
}

func (s *Session) cached(probe transport.Probe) (transport.Finding, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.caches[s.Become.User]
	if c == nil || c.tick != s.clock.Now() || time.Since(c.filled) > maxAge {
		delete(s.caches, s.Become.User)
		return transport.Finding{}, false
	}
	finding, ok := c.findings[probe]
	return finding, ok
}

// Forget drops all findings, so that the next look goes to the host.
func (s *Session) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.caches)
	s.Reused, s.own = false, nil
}

// Look answers a probe, in at most one round trip.
func (s *Session) Look(ctx context.Context, probe transport.Probe) (transport.Finding, error) {
	if probe.Kind != transport.QueryProbe && s.seesOverlay() {
		return s.lookThroughOverlay(ctx, probe)
	}
	return s.look(ctx, probe)
}

// look asks the real host. If that takes a round trip, the other probes go along.
func (s *Session) look(ctx context.Context, probe transport.Probe, others ...transport.Probe) (transport.Finding, error) {
	if finding, ok := s.own[probe]; ok && !errors.Is(finding.Err, transport.ErrMoved) {
		return finding, finding.Err
	}
	if finding, ok := s.cached(probe); ok && finding.Err == nil {
		s.Reused = true
		return finding, nil
	}
	probes := append([]transport.Probe{probe}, others...)
	if s.Ahead != nil {
		probes = append(probes, slices.DeleteFunc(s.Ahead(), func(p transport.Probe) bool {
			_, known := s.cached(p)
			_, asked := s.own[p]
			return known || asked || p.Kind != transport.QueryProbe && strings.Contains(p.Subject, "\x00")
		})...)
	}
	found, err := s.lookAll(ctx, probes)
	// Another path of the batch may have come or gone, which is no reason to fail this one.
	for tries := 0; err == nil && errors.Is(found[probe].Err, transport.ErrMoved) && tries < 2; tries++ {
		found, err = s.lookAll(ctx, probes[:1])
	}
	if err != nil {
		return transport.Finding{}, err
	}
	return found[probe], found[probe].Err
}

func (s *Session) lookAll(ctx context.Context, probes []transport.Probe) (map[transport.Probe]transport.Finding, error) {
	shell, err := s.shell(ctx)
	if err != nil {
		return nil, err
	}
	tick := s.clock.Now()
	found, err := shell.Look(ctx, probes)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.caches[s.Become.User]
	if c == nil || c.tick != tick {
		c = &cache{tick: tick, filled: time.Now(), findings: make(map[transport.Probe]transport.Finding, len(found))}
		s.caches[s.Become.User] = c
	}
	maps.Copy(c.findings, found)
	if s.own == nil {
		s.own = found
	} else {
		maps.Copy(s.own, found)
	}
	return found, nil
}

// Prefetch asks afresh, in one round trip, for what the next looks will need.
func (s *Session) Prefetch(ctx context.Context, probes ...transport.Probe) error {
	_, err := s.lookAll(ctx, probes)
	return err
}

// Release drops large findings, which a thousand hosts could not all keep.
func (s *Session) Release() {
	const maxKept = 64 << 10
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.caches[s.Become.User]; c != nil {
		maps.DeleteFunc(c.findings, func(_ transport.Probe, f transport.Finding) bool { return len(f.Output) > maxKept })
	}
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
