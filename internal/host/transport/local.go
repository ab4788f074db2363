package transport

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"sync"
	"syscall"
	"time"
)

func (d *Dialer) localConn(target Target) *Conn {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.locals == nil {
		d.locals = map[string]*Conn{}
	}
	if d.locals[target.Dir] == nil {
		d.locals[target.Dir] = &Conn{target: target, dialer: d, room: max(1, min(maxLocalShells, localFiles()/filesPerProcess))}
	}
	return d.locals[target.Dir]
}

// endIdleLocalsBut frees the open files of the other folders, since a play needs only one and all have the same share.
func (d *Dialer) endIdleLocalsBut(kept *Conn) {
	d.mu.Lock()
	locals := slices.Collect(maps.Values(d.locals))
	d.mu.Unlock()
	for _, c := range locals {
		if c != kept {
			c.mu.Lock()
			c.endIdle(func(*Shell) bool { return true })
			c.mu.Unlock()
		}
	}
}

type localLink struct {
	login, dir string
	// starting has shells start in turn, since each needs twice its open files until it has.
	starting  sync.Mutex
	terminals sync.Map
}

func (l *localLink) start(context.Context) (*process, error) {
	l.starting.Lock()
	defer l.starting.Unlock()
	sh := exec.Command("sh")
	sh.Dir = l.dir
	p, err := spawn(sh)
	if err != nil {
		return nil, fmt.Errorf("a task on a local host needs sh: %w", err)
	}
	return p, nil
}

// spawn starts cmd in a session of its own, so that Ctrl-C reaches only this program, which then stops it in order.
func spawn(cmd *exec.Cmd) (*process, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	stderr, errErr := cmd.StderrPipe()
	if err := errors.Join(errIn, errOut, errErr); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &process{stdin: stdin, stdout: stdout, stderr: stderr, close: func() {
		_, _, _ = stdin.Close(), stdout.Close(), stderr.Close()
		// An idle shell ends with its input. A busy one gets a moment to finish its rename.
		stop := time.AfterFunc(2*time.Second, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) })
		kill := time.AfterFunc(4*time.Second, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) })
		_ = cmd.Wait()
		stop.Stop()
		kill.Stop()
	}}, nil
}

func (*localLink) dial(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, address)
}

func (l *localLink) needsTerminal() *sync.Map { return &l.terminals }

func (l *localLink) user() string { return l.login }
func (*localLink) files() int     { return 0 }
func (*localLink) broken() error  { return nil }
func (*localLink) close()         {}

// localUser is empty in a container that runs under an id with no name.
func localUser() string {
	if os.Geteuid() == 0 {
		return "root"
	}
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}
