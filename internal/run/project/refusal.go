package project

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Refusal is the mistakes that were found before anything was touched, each with its excerpt.
type Refusal struct {
	text string
	// Problems has the warnings too. Its secrets are hidden.
	Problems source.Problems
}

func (r *Refusal) Error() string { return r.text }

func (p *Project) describe(problems source.Problems) []string {
	const most = 50
	var texts []string
	for _, problem := range problems.Unique() {
		if len(texts) == most {
			return append(texts, "There are more.\n")
		}
		texts = append(texts, p.env.Files.Describe(problem, p.env.Secrets.Hide))
	}
	return texts
}

func (p *Project) refuse(problems source.Problems) error {
	if problems.Err() == nil {
		p.warnings = append(p.warnings, problems...)
		return nil
	}
	all := errorsFirst(slices.Concat(p.warnings, problems))
	return &Refusal{strings.Join(p.describe(all), "\n"), all.Masked(p.env.Secrets.Hide)}
}

func errorsFirst(problems source.Problems) source.Problems {
	isWarning := func(problem *source.Problem) bool { return problem.Warning }
	isError := func(problem *source.Problem) bool { return !problem.Warning }
	return slices.Concat(slices.DeleteFunc(slices.Clone(problems), isWarning), slices.DeleteFunc(problems, isError))
}

// Doubts is Warnings for an editor, which shows each at its place.
func (p *Project) Doubts() source.Problems { return p.warnings.Masked(p.env.Secrets.Hide) }

// Warnings returns what is doubtful but does not stop a run, so far.
func (p *Project) Warnings() []string { return p.describe(p.warnings) }
