package host

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/host/transport"
)

// Apply changes files. A command that validates one gets the task's environment.
func (s *Session) Apply(ctx context.Context, changes ...transport.Change) error {
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Env = s.Env
	}
	started := false
	err := s.use(ctx, func(shell *transport.Shell) error {
		started = true
		identity, _ := s.knownIdentity()
		defer s.changing(survey{identity.Kernel, s.own}.changedBy(changes)...)()
		return shell.Apply(ctx, changes)
	})
	if !started {
		return &transport.Failed{Message: err.Error(), Cause: err}
	}
	return err
}
