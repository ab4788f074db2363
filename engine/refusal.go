package engine

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Refusal is the mistakes that were found before anything was touched, each with its excerpt.
type Refusal struct{ text string }

func (r *Refusal) Error() string { return r.text }

func (r *Runner) describe(problems source.Problems) []string {
	const most = 50
	var texts []string
	for _, p := range problems.Unique() {
		if len(texts) == most {
			return append(texts, "There are more.\n")
		}
		texts = append(texts, r.env.Files.Describe(p, r.env.Secrets.Hide))
	}
	return texts
}

func (r *Runner) refuse(problems source.Problems) error {
	if problems.Err() == nil {
		r.warnings = append(r.warnings, problems...)
		return nil
	}
	return &Refusal{strings.Join(r.describe(slices.Concat(r.warnings, problems)), "\n")}
}

// Warnings returns what is doubtful but does not stop a run, so far.
func (r *Runner) Warnings() []string { return r.describe(r.warnings) }
