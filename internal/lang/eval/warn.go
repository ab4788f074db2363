package eval

import "github.com/runner/runner/internal/source"

// Warn tells the user of something that has a value, but hardly the one that was meant.
func (s *Scope) Warn(warning *source.Problem) {
	if s.env.OnWarning != nil && !s.env.Files.IsSecret(warning.Where.File) {
		s.env.OnWarning(warning)
	}
}
