package transport

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
)

// forkRequest is one line of JSON. The parts that Sent names follow it, and then Size bytes of standard input.
//
// The resident answers with a frame whose status says whether it forks and, if so, with one for each output, whose status is the fork's.
// A newline in between asks it to stop the fork.
type forkRequest struct {
	Nonce string `json:"nonce"`
	// Shell is the process whose rights and surroundings the fork must have.
	Shell json.Number `json:"shell"`
	Parts []string    `json:"parts"`
	Sent  []string    `json:"sent"`
	Args  []string    `json:"args"`
	Size  int         `json:"size"`
	// Limit, Quiet and Linger bound the output as for a command, in bytes and seconds.
	Limit  int     `json:"limit"`
	Quiet  float64 `json:"quiet"`
	Linger float64 `json:"linger"`
}

// The statuses of a resident that forks. With any other, it is outdated and ends.
const (
	forkStarted = iota
	forkStartedInTheWay
)

var errResidentKilled = errors.New("the process that had started the command was killed")

func (s *Shell) forkMessage(nonce, shellPID, code string, f Fork) ([]byte, error) {
	request := forkRequest{
		Nonce: nonce, Shell: json.Number(shellPID), Sent: []string{}, Args: f.Args, Size: len(f.Stdin),
		Limit: MaxOutput, Quiet: quietTime.Seconds(), Linger: maxLingerTime.Seconds(),
	}
	var parts []byte
	for _, part := range f.Parts {
		request.Parts = append(request.Parts, part.variable)
		if _, has := s.kept.LoadOrStore(part.variable, true); !has {
			request.Sent = append(request.Sent, part.variable)
			parts = append(parts, part.text...)
		}
	}
	line, err := json.Marshal(request)
	return fmt.Appendf(nil, "%s%s\n%s%s", code, line, parts, f.Stdin), err
}

// fork has a resident run one command. code is for one that has read nothing yet.
func (s *Shell) fork(ctx context.Context, shellPID, code string, f Fork) (Output, error) {
	nonce := rand.Text()
	message, err := s.forkMessage(nonce, shellPID, code, f)
	if err != nil {
		s.close()
		return Output{}, err
	}
	defer waits.Note(ctx, waits.Host, time.Now())
	r := &replies{reader: s.reader, nonce: []byte(nonce + " ")}
	started, ended := make(chan struct{}), make(chan struct{})
	defer close(ended)
	defer context.AfterFunc(ctx, func() { s.stopFork(started, ended) })()
	if err := s.askToFork(message, r); err != nil {
		return Output{}, s.forkFailure(ctx, err, ErrDeclined)
	}
	close(started)
	var out Output
	out.Stdout, out.Status, err = r.bytes()
	if err == nil {
		out.Stderr, _, err = r.bytes()
	}
	switch {
	case err != nil || ctx.Err() != nil:
		return Output{}, s.forkFailure(ctx, err, errResidentKilled)
	case max(len(out.Stdout), len(out.Stderr)) > MaxOutput:
		return Output{}, fmt.Errorf("the command was stopped: %w", errTooMuchOutput)
	}
	return out, nil
}

func (s *Shell) askToFork(message []byte, r *replies) error {
	// Writing goes on beside reading, since a program that is no resident may talk instead of listening.
	go func() { _, _ = s.process.stdin.Write(message) }()
	status, err := r.frame(io.Discard)
	if err != nil {
		return err
	}
	if status != forkStarted && status != forkStartedInTheWay {
		return ErrDeclined
	}
	s.resident.inTheWay = status == forkStartedInTheWay
	return nil
}

// forkFailure ends the resident. On a connection that works, its silence means otherwise.
func (s *Shell) forkFailure(ctx context.Context, err, otherwise error) error {
	hasEnded := errors.Is(err, ErrDeclined) || ctx.Err() == nil && s.linkWorks(ctx)
	s.close()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case hasEnded:
		return otherwise
	}
	return fmt.Errorf("%w. The command may have run, and is not repeated", s.lost(err))
}

// linkWorks asks the host, since a channel's end may be seen before that of its connection.
func (s *Shell) linkWorks(ctx context.Context) bool {
	other, err := startShell(ctx, s.link, Become{}, s.timeout)
	if err != nil {
		return false
	}
	defer other.close()
	_, err = other.Identity(ctx)
	return err == nil
}

func (s *Shell) stopFork(started, ended <-chan struct{}) {
	enough := time.AfterFunc(stopGrace, s.close)
	defer enough.Stop()
	select {
	case <-started:
		_, _ = io.WriteString(s.process.stdin, "\n")
	case <-ended:
	}
	<-ended
}
