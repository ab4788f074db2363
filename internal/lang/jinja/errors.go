package jinja

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// template is a parsed text and where it comes from.
type template struct {
	*syntax.Template
	options syntax.Options
	// where is the file, or the place of the string when the text is no file of its own.
	where  source.Position
	isFile bool
	// isSecret says that the file is a vault.
	isSecret bool
}

func (t *template) position(at syntax.At) source.Position {
	if !t.isFile {
		return t.where
	}
	line, column := syntax.Locate(t.Source, at)
	return source.Position{File: t.where.File, Line: line, Column: column}
}

func (t *template) syntaxProblem(invalid *syntax.Error) *source.Problem {
	where := t.where
	if t.isFile {
		where.Line, where.Column = invalid.Line, invalid.Column
		return source.Errorf(where, "Invalid Jinja", "At column %d: %s.", invalid.Column, invalid.Message)
	}
	if invalid.Line > 1 {
		return source.Errorf(where, "Invalid Jinja", "At line %d, column %d of the text: %s.", invalid.Line, invalid.Column,
			invalid.Message)
	}
	return source.Errorf(where, "Invalid Jinja", "At column %d of the text: %s.", invalid.Column, invalid.Message)
}

// placed is an error and the node that caused it. Most are caught, so the line is worked out only for one that is shown.
type placed struct {
	error
	template *template
	at       syntax.At
}

func (p *placed) Unwrap() error { return p.error }

func (p *placed) problems() source.Problems {
	return p.template.shown(source.At(p.template.position(p.at), p.error))
}

// shown leaves out the causes of the problems in a vault, as they quote it.
func (t *template) shown(problems source.Problems) source.Problems {
	if t.isSecret {
		return problems.Conceal(t.where.File)
	}
	return problems
}

func (r *run) place(at syntax.At, err error) *placed {
	if failure, ok := err.(*python.Failure); ok { //nolint:errorlint // A wrapper adds to the message.
		err = failure.Err
	}
	if already, ok := err.(*placed); ok { //nolint:errorlint // The same.
		return already
	}
	return &placed{err, r.template, at}
}

// deferred turns an error into a value.
func (r *run) deferred(at syntax.At, v value.Value, err error) value.Value {
	if failure := python.FailureOf(v); err == nil && failure != nil {
		err = failure
	} else if err == nil && v.TooLarge() {
		err = python.ErrTooLarge
	}
	if err == nil {
		return v
	}
	return python.Fail(r.place(at, err))
}

// immediate stops the rendering at an error, unless that only says that something is unknown.
func (r *run) immediate(at syntax.At, v value.Value, err error) value.Value {
	if err == nil && !v.TooLarge() {
		return v
	}
	return r.fail(at, cmp.Or(err, python.ErrTooLarge))
}

func (r *run) fail(at syntax.At, err error) value.Value {
	if r.err == nil && !errors.Is(err, value.ErrUnknown) {
		r.err = r.place(at, err)
	}
	return python.Fail(err)
}

func (r *run) failf(at syntax.At, format string, args ...any) value.Value {
	return r.fail(at, fmt.Errorf(format, args...))
}

func (r *run) exceed(at syntax.At, format string, args ...any) {
	r.failf(at, format, args...)
	r.overLimit = true
}

// caught turns the error that stopped a macro or a block into its result.
func (r *run) caught(result value.Value) value.Value {
	if r.err != nil {
		result = python.Fail(r.err)
		if !r.overLimit {
			r.err = nil
		}
	}
	return result
}
