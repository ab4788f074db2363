package host

import (
	"context"
	"maps"

	"github.com/runner/runner/internal/host/transport"
)

// Consult runs a command that changes nothing. Unlike a query, it gets the task's environment, and is never run ahead or kept.
func (s *Session) Consult(ctx context.Context, command transport.Command) (out transport.Output, err error) {
	err = s.orLogin(command.AsLogin).use(ctx, func(shell *transport.Shell) (err error) {
		out, err = shell.Run(ctx, s.withEnvironment(command))
		return err
	})
	return out, err
}

// Serve runs shell code that talks to a program on the control machine, until its output ends. It returns its standard error.
func (s *Session) Serve(ctx context.Context, service transport.Service) (stderr string, err error) {
	err = s.orLogin(service.AsLogin).use(ctx, func(shell *transport.Shell) (err error) {
		stderr, err = shell.Serve(ctx, service)
		return err
	})
	return stderr, err
}

func (s *Session) orLogin(asLogin bool) *Session {
	if asLogin {
		return s.As(transport.Become{})
	}
	return s
}

func (s *Session) withEnvironment(command transport.Command) transport.Command {
	env := map[string]string{}
	maps.Copy(env, s.Env)
	maps.Copy(env, command.Env)
	command.Env = env
	return command
}
