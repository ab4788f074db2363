package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Problem is a mistake at a place in a file. Cause keeps its kind for errors.Is and errors.As.
type Problem struct {
	Summary string
	Detail  string
	Where   Position
	Warning bool
	Cause   error
}

func (p *Problem) Error() string {
	text := p.Summary
	if p.Where.File != "" {
		text = p.Where.String() + ": " + text
	}
	if p.Detail != "" {
		text += ". " + p.Detail
	}
	return text
}

func (p *Problem) Unwrap() error { return p.Cause }

// Errorf returns a problem whose detail is formatted.
func Errorf(where Position, summary, detail string, args ...any) *Problem {
	return &Problem{Summary: summary, Detail: strings.TrimSpace(fmt.Sprintf(detail, args...)), Where: where}
}

// Warnf is Errorf for a problem that does not stop the run.
func Warnf(where Position, summary, detail string, args ...any) *Problem {
	p := Errorf(where, summary, detail, args...)
	p.Warning = true
	return p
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
func At(where Position, err error) Problems {
	switch e := err.(type) { //nolint:errorlint // A wrapper's text is part of the message.
	case nil:
		return nil
	case *Problem:
		if e.Where.File == "" {
			placed := *e
			placed.Where = where
			return Problems{&placed}
		}
		return Problems{e}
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

// Masked returns each problem once, with mask applied to its words.
func (ps Problems) Masked(mask func(string) string) (masked Problems) {
	for _, p := range ps.Unique() {
		masked = append(masked, &Problem{Summary: mask(p.Summary), Detail: mask(p.Detail), Where: p.Where, Warning: p.Warning})
	}
	return masked
}

// Conceal rewords the problems that lie in an encrypted file, since a parser's message may quote what it met.
func (ps Problems) Conceal(file string) Problems {
	concealed := slices.Clone(ps)
	for i, p := range ps {
		if p.Where.File == file {
			concealed[i] = &Problem{
				Summary: "A mistake in an encrypted file", Where: p.Where, Warning: p.Warning, Cause: p.Cause,
				Detail: "Its cause is not shown, as that may be a secret. A value that starts with a sign, such as * or !, needs quotes, " +
					"and one with {{ in it needs !unsafe. To see the cause, validate a decrypted copy.",
			}
		}
	}
	return concealed
}
