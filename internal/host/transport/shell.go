package transport

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
)

//go:embed shell.sh
var lookAtHost string

//go:embed run.sh
var runCommands string

//go:embed change.sh
var changeFiles string

//go:embed cache.sh
var cacheChecksums string

// library is the functions that each shell is given first.
var library = lookAtHost + runCommands + changeFiles + cacheChecksums

// MaxOutput is the most that is captured from one stream of a command, or read from one file.
const MaxOutput = 16 << 20

// Shell is one sh on a host. It has one user at a time: see Conn.Use.
type Shell struct {
	link    link
	become  Become
	timeout time.Duration
	process *process
	reader  *bufio.Reader
	stderr  *stderrWatch
	started time.Time
	closed  chan struct{}
	closing sync.Once
	kept    sync.Map
	// resident is nil while it is still a shell.
	resident *resident

	greeted  atomic.Bool
	pid      string
	identity Identity
}

// Identity is who and where a shell is.
type Identity struct {
	User, Home string
	Umask      fs.FileMode
	// Kernel is equal for hosts whose disks may be the same. It is "" where that cannot be told.
	Kernel string
}

func startShellOn(ctx context.Context, l link, become Become, timeout time.Duration, on terminal) (*Shell, error) {
	started := time.Now()
	p, err := l.start(ctx)
	if err != nil {
		return nil, err
	}
	s := &Shell{
		link: l, become: become, timeout: timeout, process: p, started: started, closed: make(chan struct{}),
		reader: bufio.NewReader(p.stdout), stderr: watchStderr(p, become),
	}
	if become.User != "" {
		if err := s.changeUser(ctx, on); err != nil {
			s.close()
			return nil, err
		}
	}
	return s, nil
}

func (s *Shell) close() {
	s.closing.Do(func() {
		close(s.closed)
		s.process.close()
	})
}

func (s *Shell) isClosed() bool {
	select {
	case <-s.closed:
		return true
	default:
		return false
	}
}

// end closes an idle shell. It waits until a guest has left the host's list of processes.
func (s *Shell) end() {
	if s.isGuest() && s.process.exited != nil {
		_ = s.process.stdin.Close()
		select {
		case <-s.process.exited:
		case <-time.After(silenceFactor * s.timeout):
		}
	}
	s.close()
}

// request sends a script and hands its frames to read, which must take them all.
// The script is one compound command, so a connection that is cut in the middle of it runs nothing.
// When ctx ends, cancel is called; without one the shell is closed.
func (s *Shell) request(ctx context.Context, body *script, cancel func(), read func(*replies) error) error {
	if body.err != nil {
		return body.err
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if cancel == nil {
		cancel = s.close
	}
	cancelled := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { cancel(); close(cancelled) })
	way, sent := s.wayOfRequest(), time.Now()
	err := s.exchange(body, func(r *replies) error {
		waits.Note(ctx, way, sent)
		defer waits.Note(ctx, waits.Host, time.Now())
		return read(r)
	})
	if !stop() {
		<-cancelled
		if err != nil {
			s.close()
		}
		return context.Cause(ctx)
	}
	if err != nil {
		return s.lost(err)
	}
	return nil
}

// wayOfRequest says what the time counts as until the shell's first mark, which it sends before it does any work.
func (s *Shell) wayOfRequest() waits.Kind {
	if !s.greeted.Load() {
		return waits.Login
	}
	if _, isLocal := s.link.(*localLink); isLocal {
		return waits.Host
	}
	return waits.Network
}

func (s *Shell) exchange(body *script, read func(*replies) error) error {
	nonce := rand.Text()
	r := &replies{reader: s.reader, nonce: []byte(nonce + " ")}
	head := "{ r_begin " + nonce + "\n"
	begin := r.skip
	if !s.greeted.Load() {
		begin = func() error { return s.greetInTime(r) }
		head = library + head + "r_hello\n"
	}
	// Writing goes on beside reading, so that a login shell's long banner cannot block both sides.
	written := make(chan error, 1)
	go func() {
		_, err := io.WriteString(s.process.stdin, body.request(head))
		written <- err
	}()
	if err := begin(); err != nil {
		return err
	}
	if err := read(r); err != nil {
		return err
	}
	return <-written
}

func (s *Shell) greetInTime(r *replies) error {
	silent := time.AfterFunc(silenceFactor*s.timeout, s.close)
	err := s.greet(r)
	if !silent.Stop() {
		return errors.New("the login shell does not answer")
	}
	return err
}

func (s *Shell) greet(r *replies) error {
	if err := r.skip(); err != nil {
		return err
	}
	hello, _, err := r.bytes()
	if err != nil {
		return err
	}
	lines := strings.SplitN(string(hello), "\n", 4)
	umask, err := strconv.ParseUint(lines[0], 8, 12)
	if len(lines) != 4 || err != nil {
		return errGarbled
	}
	s.pid = lines[1]
	s.identity = Identity{User: s.User(), Umask: fs.FileMode(umask), Kernel: lines[2], Home: lines[3]}
	s.greeted.Store(true)
	return nil
}

// lost ends a shell whose state is no longer known. What it was doing is never tried again.
func (s *Shell) lost(err error) error {
	s.close()
	var local *localError
	if errors.As(err, &local) {
		return local.error
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("the connection or the shell closed")
	}
	if broken := s.link.broken(); broken != nil {
		err = broken
	}
	if stderr := s.stderr.text(); stderr != "" {
		err = fmt.Errorf("%w: %s", err, stderr)
	}
	return &Unreachable{fmt.Errorf("lost the host: %w", err)}
}

// localError is a failure on this side, such as a full disk, which is not the host's fault.
type localError struct{ error }

// User is the name of the user that the shell runs as.
func (s *Shell) User() string { return cmp.Or(s.become.User, s.link.user()) }

// Identity costs a round trip only if it is the shell's first request.
func (s *Shell) Identity(ctx context.Context) (_ Identity, err error) {
	if !s.greeted.Load() {
		err = s.request(ctx, new(script).code(":"), nil, func(*replies) error { return nil })
	}
	return s.identity, err
}
