package hclexpr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/runner/runner/internal/source"
)

// HCL's library tells its kinds of error apart only by their summaries.

// syntaxProblems keeps one error for each mistake: the first of its line, and none that only follows from an earlier one.
func syntaxProblems(file, text string, diagnostics hcl.Diagnostics) (problems source.Problems) {
	lines := strings.Split(text, "\n")
	start := func(d *hcl.Diagnostic) hcl.Pos { return cmp.Or(d.Subject, &hcl.Range{Start: hcl.InitialPos}).Start }
	if slices.ContainsFunc(diagnostics, func(d *hcl.Diagnostic) bool { return !isUnclosed(d) }) {
		diagnostics = slices.DeleteFunc(diagnostics, isUnclosed)
	}
	slices.SortStableFunc(diagnostics, func(a, b *hcl.Diagnostic) int { return start(a).Line - start(b).Line })
	last := 0
	for _, d := range diagnostics {
		// From a string that is not closed, the rest of the file is read inside out.
		open := d.Summary == "Invalid multi-line string"
		if at := start(d); at.Line > last && (!open || last == 0) {
			last = at.Line
			problems = append(problems, syntaxProblem(d, source.Line(file, at.Line), lines[min(max(at.Line, 1), len(lines))-1], at.Column))
		}
		if open {
			break
		}
	}
	return problems
}

func isUnclosed(d *hcl.Diagnostic) bool {
	return d.Summary == "Unclosed configuration block" || d.Summary == "Unterminated template string"
}

func syntaxProblem(d *hcl.Diagnostic, where source.Position, line string, column int) *source.Problem {
	if d.Summary == "Invalid escape sequence" {
		return source.Errorf(where, d.Summary, `%s Double the backslash, as in "\\d".`, d.Detail)
	}
	if advice := adviceOnLine(line, column); advice != "" {
		return source.Errorf(where, "This is not how HCL writes it", "%s", advice)
	}
	return source.Errorf(where, d.Summary, "%s", d.Detail)
}
