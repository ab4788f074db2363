package rsync

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/runner/runner/internal/module"
)

// bridge is rsync's remote shell. On descriptor 3 it sends runner the command for the host, and then rsync's stream.
// The answers come on descriptor 4.
const bridge = `shift; printf '%s\0' "$*" >&3; exec 5<&0; cat <&5 >&3 2>/dev/null & exec cat <&4`

func bridgeOptions() []string {
	return []string{"--blocking-io", `--rsh=sh -c 'eval "$RUNNER_BRIDGE"' sh`}
}

func localCommand(ctx context.Context, command module.Command) *exec.Cmd {
	cmd := exec.CommandContext(ctx, command.Argv[0], command.Argv[1:]...)
	cmd.Env = os.Environ()
	for name, text := range command.Env {
		cmd.Env = append(cmd.Env, name+"="+text)
	}
	// When it is interrupted, rsync removes the file that it was writing.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func outputOf(ctx context.Context, cmd *exec.Cmd) (module.Output, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err := cmd.Run()
	if ctx.Err() != nil {
		return module.Output{}, context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return module.Output{}, errors.Join(errors.New("the control machine needs rsync"), err)
	}
	return module.Output{Status: cmd.ProcessState.ExitCode(), Stdout: stdout.Bytes(), Stderr: stderr.Bytes()}, nil
}

// runBridged runs rsync here, and its other end through the task's connection, so that each way to log in and to become works.
func (t *transfer) runBridged(ctx context.Context, command module.Command) (module.Output, error) {
	requests, fromRsync, err := os.Pipe()
	if err != nil {
		return module.Output{}, err
	}
	defer requests.Close()
	toRsync, answers, err := os.Pipe()
	if err != nil {
		return module.Output{}, errors.Join(err, fromRsync.Close())
	}
	var farErrors string
	served := make(chan error, 1)
	go func() {
		defer answers.Close()
		var err error
		farErrors, err = t.serve(ctx, bufio.NewReader(requests), answers)
		served <- err
	}()
	cmd := localCommand(ctx, command)
	cmd.Env = append(cmd.Env, "RUNNER_BRIDGE="+bridge)
	cmd.ExtraFiles = []*os.File{fromRsync, toRsync}
	out, errRun := outputOf(ctx, cmd)
	_ = fromRsync.Close()
	_ = toRsync.Close()
	errServe := <-served
	if errRun == nil && out.Status == 0 {
		return out, nil
	}
	out.Stderr = append([]byte(farErrors+"\n"), out.Stderr...)
	return out, cmp.Or(errRun, errServe)
}

func (t *transfer) serve(ctx context.Context, requests *bufio.Reader, answers *os.File) (string, error) {
	code, _ := requests.ReadString(0)
	code, isWhole := strings.CutSuffix(code, "\x00")
	if !isWhole { // rsync has ended before it called for the host.
		return "", nil
	}
	return t.Host.Serve(ctx, module.Service{Code: code, Input: requests, Output: answers, AsLogin: t.Args.Has("rsync_path")})
}
