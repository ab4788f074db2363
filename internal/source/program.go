package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// IsProgram needs more than the mode, since a mounted folder often marks every file executable.
func IsProgram(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	_, _ = io.ReadFull(file, start)
	return bytes.HasPrefix(start, []byte("#!")) || string(start) == "\x7fELF" || string(start) == "\xcf\xfa\xed\xfe"
}

type trustedKey struct{}

// OnlyPrograms returns a context in which RunProgram runs nothing but these files, and those in these folders. The names are absolute.
func OnlyPrograms(ctx context.Context, trusted ...string) context.Context {
	return context.WithValue(ctx, trustedKey{}, trusted)
}

// LimitsPrograms reports whether ctx comes from OnlyPrograms.
func LimitsPrograms(ctx context.Context) bool { return ctx.Value(trustedKey{}) != nil }

// RunProgram returns what a program that stands in for a file prints.
func RunProgram(ctx context.Context, stderr io.Writer, name string, args ...string) ([]byte, error) {
	absolute, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	trusted, limited := ctx.Value(trustedKey{}).([]string)
	if limited && !slices.ContainsFunc(trusted, func(own string) bool { return strings.HasPrefix(absolute+"/", own+"/") }) {
		return nil, fmt.Errorf("an editor runs %s only if its settings name it", name)
	}
	out := Buffer{Limit: MaxSize}
	cmd := exec.CommandContext(ctx, absolute, args...)
	cmd.Stdout, cmd.Stderr = &out, stderr
	// An agent that the program starts may keep its output open for good.
	cmd.WaitDelay = time.Second
	stopChildrenToo(cmd)
	err = cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	return out.Bytes(), cmp.Or(out.Err(), err)
}

// stopChildrenToo gives a program a process group, all of which is killed when the context ends. On a terminal the program
// stays in ours, where it can ask for a password and hears Ctrl-C itself.
func stopChildrenToo(cmd *exec.Cmd) {
	if terminal, err := os.Open("/dev/tty"); err == nil {
		_ = terminal.Close()
		return
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
