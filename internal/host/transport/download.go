package transport

import (
	"bufio"
	"context"
	"fmt"
	"io"
)

type localWriter struct{ io.Writer }

func (w localWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		err = &localError{err}
	}
	return n, err
}

// Download streams a file to w.
func (s *Shell) Download(ctx context.Context, path string, w io.Writer) error {
	var status int
	var stderr []byte
	err := s.request(ctx, new(script).call("r_query", "cat", safePath(path)), nil, func(r *replies) (err error) {
		// A frame comes line by line.
		buffered := bufio.NewWriterSize(localWriter{w}, 64<<10)
		status, err = r.frame(buffered)
		if err == nil {
			err = buffered.Flush()
		}
		if err != nil {
			return err
		}
		stderr, _, err = r.bytes()
		return err
	})
	if err == nil && status != 0 {
		err = fmt.Errorf("cannot read %s: %s", path, stderr)
	}
	return err
}
