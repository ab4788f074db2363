package transport

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Command is a program to run. Its arguments are never read by a shell.
type Command struct {
	Argv  []string
	Dir   string
	Env   map[string]string
	Stdin []byte
	// Cleanup is a file that the host removes afterwards, even if the connection is gone by then.
	Cleanup string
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

// pidWatch hands over the process id as soon as it arrives.
type pidWatch struct {
	pid  chan string
	text []byte
}

func (w *pidWatch) Write(p []byte) (int, error) {
	if n, err := strconv.Atoi(string(p)); err == nil && n > 1 && w.text == nil {
		w.pid <- string(p)
	}
	w.text = append(w.text, p[:min(len(p), max(0, 1024-len(w.text)))]...)
	return len(p), nil
}

const stopGrace = 5 * time.Second

// Run runs a command to its end. When ctx ends first, the command's process group is stopped.
func (s *Shell) Run(ctx context.Context, c Command) (Output, error) {
	args := []string{rand.Text(), strconv.Itoa(MaxOutput + 1), "", printable(c.Stdin), c.Cleanup}
	if c.Dir != "" {
		args[2] = safePath(c.Dir)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Env)) {
		if !environmentName.MatchString(name) {
			return Output{}, fmt.Errorf("%q is not a valid name for an environment variable", name)
		}
		args = append(args, name+"="+c.Env[name])
	}
	if len(c.Argv) == 0 || c.Argv[0] == "" || c.Argv[0][0] == '-' {
		return Output{}, errors.New("the command has no program name")
	}
	var out Output
	watch, ended := &pidWatch{pid: make(chan string, 1)}, make(chan struct{})
	err := s.request(ctx, new(script).call("r_run", slices.Concat(args, []string{"--"}, c.Argv)...),
		func() { s.stop(context.WithoutCancel(ctx), watch.pid, ended) },
		func(r *replies) (err error) {
			defer close(ended)
			if out.Status, err = r.frame(watch); err != nil || out.Status < 0 {
				return err
			}
			if out.Stdout, _, err = r.bytes(); err == nil {
				out.Stderr, _, err = r.bytes()
			}
			return err
		})
	switch {
	case IsUnreachable(err):
		err = fmt.Errorf("%w. The command may have run, and is not repeated", err)
	case err != nil:
	case out.Status < 0:
		err = errors.New(lastLine(string(watch.text)))
	case len(out.Stdout) > MaxOutput || len(out.Stderr) > MaxOutput:
		return Output{Status: out.Status}, fmt.Errorf("the command ran, but its output is over the limit of %d MiB. Redirect it to a file", MaxOutput>>20)
	}
	return out, err
}

// stop ends a command from a second shell, since the first is waiting for it.
func (s *Shell) stop(ctx context.Context, pid <-chan string, ended <-chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	select {
	case id := <-pid:
		if helper, err := startShell(ctx, s.link, s.become, s.timeout); err == nil {
			_ = helper.request(ctx, new(script).call("r_stop", id).code("; r_mark"), nil, func(r *replies) error {
				_, err := r.frame(io.Discard)
				return err
			})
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
