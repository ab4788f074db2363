// Package render turns templates into text: pongo2 for the project's own, and Jinja for what
// users bring from Ansible. Both libraries are lenient, so each template is rewritten once,
// before it is parsed, to send every look-up and every printed value through strict code here.
package render

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Scope is where a template finds its names.
type Scope interface {
	Variable(name string) (cty.Value, error)
	Function(name string) (funcs.Func, bool)
}

// Renderer parses each template once, and may be used from many goroutines.
type Renderer struct {
	files                    *source.Files
	pongoFiles               once.Map[string, *pongoTemplate]
	jinjaFiles, jinjaStrings once.Map[string, *jinjaTemplate]
	jinja                    func() *jinjaLibrary
}

// New returns a renderer whose Jinja filters and tests include functions.
func New(files *source.Files, functions map[string]funcs.Func) *Renderer {
	return &Renderer{files: files, jinja: sync.OnceValue(func() *jinjaLibrary { return newJinjaLibrary(functions) })}
}

func parseOnce[T any](cache *once.Map[string, T], key string, parse func() (T, error)) (T, error) {
	return cache.Get(key, func() (parsed T, err error) {
		defer recoverAs(&err)
		return parse()
	})
}

// recoverAs turns a library's panic, such as a division by zero, into an error.
func recoverAs(err *error) {
	if r := recover(); r != nil {
		*err = fmt.Errorf("the template failed: %v", r)
	}
}

// File renders a template: Jinja if its name ends in .j2, else pongo2. Includes are found in dirs.
// The error is value.ErrUnknown when the text depends on an unknown value.
func (r *Renderer) File(name string, dirs []string, scope Scope) (text []byte, err error) {
	defer recoverAs(&err)
	if strings.HasSuffix(name, ".j2") {
		template, err := r.jinjaFile(name, dirs)
		if err != nil {
			return nil, err
		}
		text, _, err = r.runJinja(template, dirs, scope)
		return text, err
	}
	template, err := r.pongoFile(name, dirs)
	if err != nil {
		return nil, err
	}
	return template.run(scope)
}

// Value evaluates a Jinja string from an inventory. A lone {{ … }} keeps its type.
func (r *Renderer) Value(text string, where hcl.Range, scope Scope) (v cty.Value, err error) {
	defer recoverAs(&err)
	template, err := parseOnce(&r.jinjaStrings, text, func() (*jinjaTemplate, error) { return r.parseJinja("", text, nil) })
	var out []byte
	var printed []cty.Value
	if err == nil {
		out, printed, err = r.runJinja(template, nil, scope)
	}
	switch {
	case errors.Is(err, value.ErrUnknown):
		return cty.DynamicVal, nil
	case err != nil:
		return cty.NilVal, source.At(where, err)
	case len(printed) == 1 &&
		(string(out) == pythonText(printed[0]) || !value.IsString(printed[0]) && string(out) == pythonText(printed[0])+"\n"):
		return printed[0], nil
	}
	return cty.StringVal(string(out)), nil
}

// Uncertain wraps an error in a part of a template that the real run may never reach.
type Uncertain struct{ Err error }

func (u Uncertain) Error() string { return u.Err.Error() }

// Unwrap returns a list, so that the problems inside keep their places.
func (u Uncertain) Unwrap() []error { return []error{u.Err} }

// CallError names the function that failed, unless the error already has a place of its own.
func CallError(name string, err error) error {
	var placed *source.Problem
	if err == nil || errors.As(err, &placed) {
		return err
	}
	return fmt.Errorf("%s(): %w", name, err)
}
