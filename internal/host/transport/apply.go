package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Batch is what one task does to a host's files. Each part is done only if all before it has been.
type Batch struct {
	// Premises must hold, or it fails with ErrChangedMeanwhile.
	Premises []Premise
	// Notes are runner's own files. If one cannot be written, it fails with ErrNotNoted.
	Notes   []Change
	Changes []Change
}

// IsQuick reports whether there are changes, and they take one request in which no command of the user's runs.
func (b Batch) IsQuick() bool {
	validates := slices.ContainsFunc(b.Changes, func(c Change) bool { return c.Validate != nil })
	steps := b.steps()
	return len(b.Changes) > 0 && !validates && countInline(steps) == len(steps)
}

// ErrNotNoted is the cause of a Failed whose notes could not be written.
var ErrNotNoted = errors.New("a note could not be written")

// step is a part of a batch that the host reports on: its premises, one change, or some that share their processes.
type step struct {
	premises []Premise
	changes  []Change
	isNote   bool
	// before counts the batch's Changes that come before it.
	before int
}

func (s step) isShared() bool { return len(s.changes) > 1 }

func (s step) streams() bool { return len(s.changes) == 1 && s.changes[0].streams() }

// oneByOne gives each change a step of its own.
func (s step) oneByOne() (steps []step) {
	for i := range s.changes {
		steps = append(steps, step{changes: s.changes[i : i+1], isNote: s.isNote, before: s.before + i})
	}
	return steps
}

func (b Batch) steps() (steps []step) {
	if len(b.Premises) > 0 {
		steps = append(steps, step{premises: b.Premises})
	}
	steps = append(steps, step{changes: b.Notes, isNote: true}.oneByOne()...)
	for done := 0; done < len(b.Changes); {
		count := max(1, countShared(b.Changes[done:]))
		steps = append(steps, step{changes: b.Changes[done : done+count], before: done})
		done += count
	}
	return steps
}

// Apply makes the changes in order, and stops at the first that fails. Small ones share a round trip.
func (s *Shell) Apply(ctx context.Context, changes []Change) error {
	return s.ApplyBatch(ctx, Batch{Changes: changes})
}

// ApplyBatch is Apply, with what must come first in the same round trip.
func (s *Shell) ApplyBatch(ctx context.Context, batch Batch) error {
	for steps := batch.steps(); len(steps) > 0; {
		apply, count := s.applyInline, countInline(steps)
		if count == 0 {
			apply, count = s.upload, 1
		}
		done, failure, err := apply(ctx, steps[:count])
		steps = steps[done:]
		switch {
		case err != nil:
			return err
		case failure != nil && steps[0].isShared():
			// One by one they get as far as they can, and the message names the file.
			steps = slices.Concat(steps[0].oneByOne(), steps[1:])
		case failure != nil:
			return failure
		}
	}
	return nil
}

// countInline says how many of the first steps fit in one request.
func countInline(steps []step) int {
	size := 0
	for i, s := range steps {
		if s.streams() || size >= 8*maxInline {
			return i
		}
		for _, c := range s.changes {
			size += len(c.Content)
		}
	}
	return len(steps)
}

// applyInline says how many steps were done. failure is the host's refusal of the next, and err a fault of the connection.
func (s *Shell) applyInline(ctx context.Context, steps []step) (done int, failure *Failed, err error) {
	var body script
	body.code("r_status=0\n")
	for _, one := range steps {
		body.code(`[ "$r_status" != 0 ] || { `)
		switch {
		case one.premises != nil:
			writePremises(&body, one.premises)
		case one.isShared():
			writeShared(body.code("("), one.changes)
			body.code(") 2>&1")
		default:
			writeChange(body.code("("), one.changes[0])
			body.code(") 2>&1")
		}
		body.code("; r_status=$?; r_mark $r_status; }\n")
	}
	err = s.request(ctx, &body, nil, func(r *replies) (err error) {
		for ; done < len(steps); done++ {
			failure, err = s.outcome(r, steps[done])
			if failure != nil || err != nil {
				break
			}
		}
		return err
	})
	return done, failure, err
}

// outcome reads how one step went.
func (s *Shell) outcome(r *replies, one step) (failure *Failed, err error) {
	output, status, err := r.bytes()
	if err != nil || status == 0 {
		return nil, err
	}
	if one.premises != nil {
		message := fmt.Sprintf("cannot change %s: %v", one.premises[0].Probe.Subject, ErrChangedMeanwhile)
		return &Failed{Message: message, Cause: ErrChangedMeanwhile}, nil
	}
	name := one.changes[0].Path
	said := strings.ReplaceAll(strings.TrimSpace(string(output)), s.staged(name), name)
	failure = &Failed{Done: one.before, Noted: true}
	switch {
	case one.isNote:
		failure = &Failed{Cause: ErrNotNoted}
	case status == statusChanged:
		said, failure.Cause = ErrChangedMeanwhile.Error(), ErrChangedMeanwhile
	}
	failure.Message = fmt.Sprintf("cannot change %s: %s", name, said)
	return failure, nil
}

// upload streams the one step through a shell of its own, which exits afterwards: the data can never be read as code.
func (s *Shell) upload(ctx context.Context, steps []step) (done int, failure *Failed, err error) {
	one := steps[0]
	content, err := one.changes[0].open()
	if err != nil {
		return 0, &Failed{Done: one.before, Noted: !one.isNote, Message: err.Error()}, nil
	}
	defer content.Close()
	helper, err := startShell(ctx, s.link, s.become, s.timeout)
	if err != nil {
		return 0, nil, err
	}
	defer helper.close()
	body := script{takesInput: true}
	writeChange(body.code("("), one.changes[0])
	sent := make(chan error, 1)
	err = helper.request(ctx, body.code(") 2>&1; r_mark $?"), nil, func(r *replies) (err error) {
		go func() {
			_, err := io.Copy(helper.process.stdin, content)
			_ = helper.process.stdin.Close()
			sent <- err
		}()
		failure, err = helper.outcome(r, one)
		if failure != nil || err != nil {
			helper.close()
		}
		<-sent
		return err
	})
	if failure != nil || err != nil {
		return 0, failure, err
	}
	return 1, nil, nil
}
