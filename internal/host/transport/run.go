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

// pidWatch reads a command's first frame as it arrives: the process id, and perhaps word of too much output.
type pidWatch struct {
	pid  chan string
	full func()
	text []byte
}

func (w *pidWatch) Write(p []byte) (int, error) {
	if n, err := strconv.Atoi(string(p)); err == nil && n > 1 && w.text == nil {
		w.pid <- string(p)
	} else if string(p) == "full" {
		w.full()
	}
	w.text = append(w.text, p[:min(len(p), max(0, 1024-len(w.text)))]...)
	return len(p), nil
}

const stopGrace = 5 * time.Second

// Run runs a command to its end. When ctx ends first, the command's process group is stopped.
func (s *Shell) Run(ctx context.Context, c Command) (Output, error) {
	id := rand.Text()
	args := []string{id, strconv.Itoa(MaxOutput + 1), "", printable(c.Stdin)}
	file, err := s.fileWord(ctx, c)
	if err != nil {
		return Output{}, err
	}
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
	if c.fileAt > 0 {
		c.Argv = slices.Replace(slices.Clone(c.Argv), c.fileAt, c.fileAt+1, id)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var out Output
	watch := &pidWatch{pid: make(chan string, 1), full: func() { cancel(fmt.Errorf("the command was stopped: %w", errTooMuchOutput)) }}
	ended := make(chan struct{})
	err = s.request(ctx, new(script).call("r_run", args[:4]...).call(" "+file, slices.Concat(args[4:], []string{"--"}, c.Argv)...),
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
	case errors.Is(err, errTooMuchOutput):
		return Output{}, err
	case err != nil:
	case out.Status < 0:
		// The watcher of a command whose shell was killed could still write into later replies.
		s.close()
		err = errors.New(lastLine(string(watch.text)))
	case len(out.Stdout) > MaxOutput || len(out.Stderr) > MaxOutput:
		return Output{Status: out.Status}, fmt.Errorf("the command ran, but %w", errTooMuchOutput)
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
