package host

import (
	"context"

	"github.com/runner/runner/internal/host/transport"
)

// Apply changes files.
func (s *Session) Apply(ctx context.Context, changes ...transport.Change) error {
	started := false
	err := s.conn.Use(ctx, s.Become, func(shell *transport.Shell) error {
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
