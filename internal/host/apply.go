package host

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
)

// Apply changes files. A command that validates one gets the task's environment.
func (s *Session) Apply(ctx context.Context, changes ...transport.Change) error {
	return s.ApplyBatch(ctx, transport.Batch{Changes: changes})
}

// ApplyBatch is Apply, with what must come first in the same round trip.
func (s *Session) ApplyBatch(ctx context.Context, batch transport.Batch) error {
	batch.Changes = slices.Clone(batch.Changes)
	for i := range batch.Changes {
		batch.Changes[i].Env = s.Env
	}
	places := s.changedBy(batch.Changes)
	// No login reads a note.
	if len(batch.Notes) > 0 && (places != nil || len(batch.Changes) == 0) {
		places = append(places, anyFile())
	}
	started := false
	err := s.use(ctx, func(shell *transport.Shell) error {
		started = true
		defer s.changing(places...)()
		return shell.ApplyBatch(ctx, batch)
	})
	if !started {
		return &transport.Failed{Message: err.Error(), Cause: err}
	}
	return err
}

// changedBy returns the places that some changes alter, or none if it cannot tell.
func (s *Session) changedBy(changes []transport.Change) (all []place) {
	if len(changes) > maxShared {
		return nil
	}
	for _, change := range changes {
		seen := cmp.Or(s.own[statProbe(change.Path)], s.reused[statProbe(change.Path)])
		if seen == nil {
			return nil
		}
		places := seen.around.changedBy(change)
		if places == nil {
			return nil
		}
		all = append(all, places...)
	}
	return all
}

// KeepsEarlyAnswers reports whether those about other files will outlast the changes.
func (s *Session) KeepsEarlyAnswers(changes []transport.Change) bool {
	return s.changedBy(changes) != nil
}

// Premises returns the early answers that this session has used, for the host to confirm along with some changes.
// It is false if the session has to look again instead.
func (s *Session) Premises(changes []transport.Change) (premises []transport.Premise, ok bool) {
	// No premise holds an access time.
	if len(s.reused) > 0 && slices.ContainsFunc(changes, func(c transport.Change) bool { return c.ATime.Set }) {
		return nil, false
	}
	bySubject := func(a, b transport.Probe) int { return strings.Compare(a.Subject, b.Subject) }
	for _, probe := range slices.SortedFunc(maps.Keys(s.reused), bySubject) {
		// With an answer of its own at hand, planning again takes no round trip.
		if s.own[probe] != nil {
			return nil, false
		}
		seen := s.reused[probe]
		premise := transport.Premise{Probe: probe, Finding: seen.Finding, Size: math.MaxInt64}
		if info, known := seen.around.stat(probe.Subject); known && info.IsRegular() {
			premise.Size = info.Size
		}
		if !premise.IsCheap() {
			return nil, false
		}
		premises = append(premises, premise)
	}
	return premises, true
}
