// Package jinja owns the evaluation of Jinja as ansible-core does it: names, statements, macros, includes, and what a rendering
// may cost. The grammar is in syntax, the filters and tests in filters, the lookups in lookups, and Python's operations in python.
package jinja

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/jinja/lookups"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Scope is where a template finds its variables and files.
type Scope interface {
	value.Scope
	python.Definitions
	// Names returns every variable's name.
	Names() []string
	NamesWhere(wanted func(name string) bool) []string
	Files() *source.Files
	// Dirs is the search path for "templates", "files" or "vars".
	Dirs(kind string) []string
	// Match returns the hosts of some patterns.
	Match(patterns []string) (value.Value, error)
	// Read returns a variable's value. One that is volatile is evaluated anew for each call.
	Read(name string) (v value.Value, volatile bool, err error)
	// IsInVariable says whether a variable's definition is being evaluated.
	IsInVariable() bool
	// Context ends when the rendering is to stop.
	Context() context.Context
	// MayAct says whether a lookup may run a command, ask a server or write a file. Acted hears that one has.
	MayAct() bool
	Acted()
	// Volatile hears that the result may differ each time, as one that is random does.
	Volatile()
	// CannotRun hears of each use of a plug-in that we do not have.
	CannotRun(source.Problems)
	Dialect() Dialect
	Settings() *config.Settings
	// EnterTemplate says which file is being rendered, until leave is called. TemplateName is its name.
	EnterTemplate(File) (leave func())
	TemplateName() string
	// Unrendered hears of a string that has Jinja inside it, and RenderAgain renders that in a value. Only older dialects call them.
	Unrendered(text string)
	RenderAgain(v value.Value, where source.Position) (value.Value, error)
	// Reuse returns what compute does, or what it did for another host that has the same variables, and was given the same.
	Reuse(work any, given value.Value, compute func() (result value.Value, keep bool)) value.Value
}

// Renderer evaluates Jinja. It is safe for many goroutines, and parses each text once.
type Renderer struct {
	parsed  once.Map[parseKey, *syntax.Template]
	library func() *filters.Library
	// olderLibrary is that of the dialects before 2.19.
	olderLibrary func() *filters.Library
	lookups      func() map[string]lookups.Lookup
	// omitText cannot be guessed, so no host can return it.
	omitText value.Value
	plugins  Plugins
	// idle renders nothing. It tells which filters and tests a rendering has of its own.
	idle *run
}

type parseKey struct {
	text    string
	options syntax.Options
}

// New returns a renderer.
func New() *Renderer {
	r := &Renderer{
		library: sync.OnceValue(filters.Ansible.Library),
		lookups: sync.OnceValue(lookups.Table), plugins: noPlugins{},
		omitText: value.String(fmt.Sprintf("%s%x", value.OmitPrefix, rand.Text()[:20])),
	}
	r.UseOlderFilters(func() filters.Dialect { return filters.OlderAnsible })
	r.idle = r.start(nil)
	return r
}

// UseOlderFilters says which filters the dialects before 2.19 have. choose is called once, when the first is needed.
func (r *Renderer) UseOlderFilters(choose func() filters.Dialect) {
	r.olderLibrary = sync.OnceValue(func() *filters.Library { return choose().Library() })
}

// Template renders a template file. The error is value.ErrUnknown when the text depends on an unknown value.
func (r *Renderer) Template(path string, options syntax.Options, scope Scope) (value.Value, error) {
	run := r.start(scope)
	run.keepsText = true
	t, err := run.load(path, options)
	if err != nil {
		return value.Null(), err
	}
	result, err := run.evaluate(t)
	switch {
	case err != nil:
		return value.Null(), err
	case !result.IsWhollyKnown() && len(run.missing) > 0:
		return value.Null(), value.Uncertain{Err: run.missing.Unique()}
	case result.IsNull():
		return value.String(""), nil
	case python.IsText(result):
		return result, nil
	}
	text, err := python.Str(result)
	return scope.Derive(value.String(text), result), err
}

// Value evaluates a string from an inventory or a playbook. In the current dialect, a lone {{ … }} keeps its type.
// The result is unknown if it depends on a value that is, and value.Omitted for omit.
func (r *Renderer) Value(text string, where source.Position, scope Scope) (value.Value, error) {
	t, err := r.parse(text, valueOptions(), template{where: where})
	if err != nil {
		return value.Null(), err
	}
	run := r.start(scope)
	if run.dialect == Older {
		run.template = t
		if v, ok := run.loneNumberOrNull(text); ok {
			return v, nil
		}
	}
	return run.evaluate(t)
}

func valueOptions() syntax.Options {
	options := syntax.Defaults()
	options.LiteralBackslashes = true
	return options
}

// Expression evaluates a bare expression, as in Ansible's when.
func (r *Renderer) Expression(text string, where source.Position, scope Scope) (value.Value, error) {
	t, err := r.parse(text, syntax.Options{}, template{where: where})
	if err != nil {
		return value.Null(), err
	}
	run := r.start(scope)
	run.inCondition = true
	return run.evaluate(t)
}

// parse fills in t's tree. No options mean a bare expression.
func (r *Renderer) parse(text string, options syntax.Options, t template) (*template, error) {
	var err error
	t.options = options
	t.Template, err = r.parsed.Get(parseKey{text, options}, func() (*syntax.Template, error) {
		if options == (syntax.Options{}) {
			return syntax.ParseExpression(text)
		}
		return syntax.Parse(text, options)
	})
	if invalid := (*syntax.Error)(nil); errors.As(err, &invalid) {
		return nil, t.shown(source.Problems{t.syntaxProblem(invalid)})
	}
	return &t, err
}
