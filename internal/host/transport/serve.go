package transport

import (
	"context"
	"io"
)

// Service is shell code whose two streams are connected to the caller.
type Service struct {
	Code   string
	Input  io.Reader
	Output io.Writer
	// AsLogin is as for a Command.
	AsLogin bool
}

// Serve runs a service until its output ends, and returns the end of its
// standard error. It takes a shell of its own, which exits afterwards, so that the input can never be read as code.
func (s *Shell) Serve(ctx context.Context, service Service) (string, error) {
	helper, err := startShell(ctx, s.link, s.become, s.timeout)
	if err != nil {
		return "", err
	}
	defer helper.close()
	body := &script{takesInput: true}
	body.call("r_mark; exec sh -c", service.Code)
	err = helper.request(ctx, body, nil, func(r *replies) error {
		if err := r.skip(); err != nil {
			return err
		}
		go func() {
			_, _ = io.Copy(helper.process.stdin, service.Input)
			_ = helper.process.stdin.Close()
		}()
		_, err := io.Copy(localWriter{service.Output}, r.reader)
		if err == nil {
			return helper.link.broken()
		}
		return err
	})
	return helper.stderr.text(), err
}
