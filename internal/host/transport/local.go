package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"sync"
	"syscall"
	"time"
)

type localLink struct {
	login string
	// starting has shells start in turn, since each needs twice its open files until it has.
	starting  sync.Mutex
	terminals sync.Map
}

func (l *localLink) start(context.Context) (*process, error) {
	l.starting.Lock()
	defer l.starting.Unlock()
	p, err := spawn(exec.Command("sh"))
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
