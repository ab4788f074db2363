package host

import (
	"context"

	"github.com/runner/runner/internal/host/transport"
)

// Fork is Run for a fork of a resident program.
func (s *Session) Fork(ctx context.Context, fork transport.Fork) (out transport.Output, err error) {
	fork.Env = s.Env
	err = s.use(ctx, func(shell *transport.Shell) (err error) {
		defer s.changing()()
		out, err = s.conn.Fork(ctx, shell, fork)
		return err
	})
	return out, err
}
