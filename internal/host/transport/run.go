package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"time"
)

// Command is a program to run. Its arguments are never read by a shell.
type Command struct {
	Argv  []string
	Dir   string
	Env   map[string]string
	Stdin []byte
	// LoginPath is for the user's own commands, whose PATH gets no folders added. A module's program is also found in sbin.
	LoginPath bool
	// AsLogin has the login user run it, whoever the task becomes.
	AsLogin bool
	// Watch, if set, is handed the output in pieces while the command runs. It must not keep a piece.
	Watch func(stream Stream, piece []byte)
	// file is put on the host for as long as the command runs. Its path replaces Argv[fileAt], unless that is 0.
	file   []byte
	fileAt int
	kept   []*Kept
}

// Stream names one of a command's two outputs.
type Stream string

// The streams.
const (
	Stdout Stream = "stdout"
	Stderr Stream = "stderr"
)

// WithFile returns the command with more arguments: the path of a private file that holds content, and then args.
// The host removes the file afterwards, even if the connection is gone by then.
func WithFile(c Command, content []byte, args ...string) Command {
	c.file, c.fileAt = content, len(c.Argv)
	c.LoginPath = true
	c.Argv = slices.Concat(c.Argv, []string{""}, args)
	return c
}

// Script returns a command that has shell run text. The text travels in the environment,
// so that a secret in it does not show among the process's arguments.
func Script(shell, text string) Command {
	return Command{
		Argv: []string{shell, "-c", `eval "unset RUNNER_SCRIPT; $RUNNER_SCRIPT"`},
		Env:  map[string]string{"RUNNER_SCRIPT": text},
	}
}

// Output is how a command ended.
type Output struct {
	Status         int
	Stdout, Stderr []byte
}

var environmentName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

var errTooMuchOutput = fmt.Errorf("its output is over the limit of %d MiB. Redirect it to a file", MaxOutput>>20)

// ErrNoFolder is the error of a command whose Dir cannot be entered. It has not run.
var ErrNoFolder = errors.New("Unable to change directory before execution")

const stopGrace = 5 * time.Second

// Run runs a command to its end. When ctx ends first, the command's process group is stopped.
// A command that leaves a process behind which holds its output open costs the shell, which is closed afterwards.
func (s *Shell) Run(ctx context.Context, c Command) (Output, error) {
	id := rand.Text()
	body, err := s.runScript(ctx, c, id)
	if err != nil {
		return Output{}, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	output := newCapture(s, id, c.Watch, func() { cancel(fmt.Errorf("the command was stopped: %w", errTooMuchOutput)) })
	s.stderr.command.Store(output.stderr.splitter)
	defer s.stderr.command.Store(nil)
	stop := func() { s.stop(context.WithoutCancel(ctx), output.pid, output.ended) }
	err = s.request(ctx, body, stop, output.read)
	out, errOutput := output.result()
	switch {
	case IsUnreachable(err):
		return out, fmt.Errorf("%w. The command may have run, and is not repeated", err)
	case errors.Is(err, errTooMuchOutput):
		return Output{}, err
	case err != nil:
		return out, err
	case errors.Is(errOutput, ErrNoFolder):
		return Output{}, fmt.Errorf("%w: %s does not exist, or may not be entered", ErrNoFolder, c.Dir)
	}
	return out, errOutput
}

func (s *Shell) runScript(ctx context.Context, c Command, id string) (*script, error) {
	if len(c.Argv) == 0 || c.Argv[0] == "" || c.Argv[0][0] == '-' {
		return nil, errors.New("the command has no program name")
	}
	var variables []string
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if !environmentName.MatchString(name) {
			return nil, fmt.Errorf("%q is not a valid name for an environment variable", name)
		}
		variables = append(variables, name+"="+c.Env[name])
	}
	file, err := s.fileWord(ctx, c)
	if err != nil {
		return nil, err
	}
	argv := slices.Clone(c.Argv)
	if c.fileAt > 0 {
		argv[c.fileAt] = id
	}
	dir := ""
	if c.Dir != "" {
		dir = safePath(c.Dir)
	}
	extraPath := ` "$r_sbin" `
	if c.LoginPath {
		extraPath = ` '' `
	}
	body := &script{awaitsLine: true}
	body.call("r_run", id, dir, printable(c.Stdin)).code(extraPath + file)
	return body.call("", variables...).call(" --", argv...), nil
}

// stop ends a command from a second shell, since the first is waiting for it.
func (s *Shell) stop(ctx context.Context, pid <-chan string, ended <-chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	select {
	case id := <-pid:
		if helper, err := startShell(ctx, s.link, s.become, s.timeout); err == nil {
			_ = helper.request(ctx, new(script).call("r_stop", id).code("; r_mark"), nil, (*replies).skip)
			helper.close()
		}
	case <-ended:
	case <-ctx.Done():
	}
	select {
	case <-ended:
	case <-ctx.Done():
		s.close()
	}
}
