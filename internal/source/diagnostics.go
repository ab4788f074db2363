package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
)

// Problem is a mistake at a place in a file. Cause keeps its kind for errors.Is and errors.As.
type Problem struct {
	Summary string
	Detail  string
	Where   hcl.Range
	Warning bool
	Cause   error
}

func (p *Problem) Error() string {
	text := p.Summary
	if p.Where.Filename != "" {
		text = Place(p.Where) + ": " + text
	}
	if p.Detail != "" {
		text += ". " + p.Detail
	}
	return text
}

func (p *Problem) Unwrap() error { return p.Cause }

// Errorf returns a problem whose detail is formatted.
func Errorf(where hcl.Range, summary, detail string, args ...any) *Problem {
	return &Problem{Summary: summary, Detail: strings.TrimSpace(fmt.Sprintf(detail, args...)), Where: where}
}

// Warnf is Errorf for a problem that does not stop the run.
func Warnf(where hcl.Range, summary, detail string, args ...any) *Problem {
	p := Errorf(where, summary, detail, args...)
	p.Warning = true
	return p
}

// Line is the range of one whole line.
func Line(file string, line int) hcl.Range {
	return hcl.Range{Filename: file, Start: hcl.Pos{Line: line}, End: hcl.Pos{Line: line}}
}

// Place is "file:line".
func Place(where hcl.Range) string {
	if where.Start.Line == 0 {
		return where.Filename
	}
	return fmt.Sprintf("%s:%d", where.Filename, where.Start.Line)
}

// Problems is every mistake that one step found.
type Problems []*Problem

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

func (ps Problems) Unwrap() []error {
	errs := make([]error, len(ps))
	for i, p := range ps {
		errs[i] = p
	}
	return errs
}

// Err returns the problems as an error, or nil when they are all warnings.
func (ps Problems) Err() error {
	if slices.ContainsFunc(ps, func(p *Problem) bool { return !p.Warning }) {
		return ps
	}
	return nil
}

// At turns any error into problems. Those that have no place of their own get where.
func At(where hcl.Range, err error) Problems {
	switch e := err.(type) { //nolint:errorlint // A wrapper's text is part of the message.
	case nil:
		return nil
	case *Problem:
		if e.Where.Filename == "" {
			placed := *e
			placed.Where = where
			return Problems{&placed}
		}
		return Problems{e}
	case hcl.Diagnostics:
		var ps Problems
		for _, d := range e {
			if inner, ok := d.Extra.(*Problem); ok {
				ps = append(ps, inner)
				continue
			}
			p := &Problem{Summary: d.Summary, Detail: d.Detail, Where: where}
			if d.Subject != nil {
				p.Where = *d.Subject
			}
			ps = append(ps, p)
		}
		return ps
	case interface{ Unwrap() []error }:
		var ps Problems
		for _, inner := range e.Unwrap() {
			ps = append(ps, At(where, inner)...)
		}
		return ps
	}
	summary, detail := err.Error(), ""
	var advised interface{ Advice() string }
	if errors.As(err, &advised) {
		detail = advised.Advice()
	} else if head, tail, ok := strings.Cut(summary, ". "); ok {
		summary, detail = head, tail
	}
	return Problems{{Summary: capitalize(summary), Detail: detail, Where: where, Cause: err}}
}

// capitalize leaves alone a first word that looks like a name from the user's files.
func capitalize(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// Diagnostics carries problems through HCL's evaluator; At brings them back whole.
func (ps Problems) Diagnostics() hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, p := range ps {
		diags = append(diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: p.Summary, Detail: p.Detail, Subject: &p.Where, Extra: p})
	}
	return diags
}

// Unique drops repeats, such as one typo met on a thousand hosts.
func (ps Problems) Unique() Problems {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(ps), func(p *Problem) bool {
		key := p.Error()
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}
