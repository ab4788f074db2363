package transport

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/runner/runner/internal/text/shlex"
)

// Kept is data that many commands need. A shell gets it once and holds it in a variable, so nothing stays on the host.
type Kept struct{ variable, text string }

// Keep prepares data for WithKeptFile.
func Keep(data []byte) *Kept {
	return &Kept{fmt.Sprintf("r_kept_%.12x", sha256.Sum256(data)), printable(data)}
}

// WithKeptFile is WithFile for a file that holds the parts, one after the other.
func WithKeptFile(c Command, parts []*Kept, args ...string) Command {
	c.kept = parts
	return WithFile(c, nil, args...)
}

// fileWord sends the parts that the shell lacks, and returns the content of a command's file as one word of shell code.
func (s *Shell) fileWord(ctx context.Context, c Command) (string, error) {
	word := shlex.Quote(printable(c.file))
	for _, part := range c.kept {
		if _, has := s.kept.Load(part.variable); !has {
			assign := new(script).code(part.variable + "=" + shlex.Quote(part.text))
			if err := s.request(ctx, assign, nil, func(*replies) error { return nil }); err != nil {
				return "", err
			}
			s.kept.Store(part.variable, true)
		}
		word += `"$` + part.variable + `"`
	}
	return word, nil
}
