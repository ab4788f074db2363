// Package pongo renders the project's own templates, which are pongo2. The library is lenient, so each template
// is rewritten once, before it is parsed, to send every look-up and every printed value through strict code here.
package pongo

import (
	"strings"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Renderer parses a template once, and again when it or a file that it includes has changed. It is safe for concurrent use.
type Renderer struct {
	Files  *source.Files
	parsed once.Map[string, *pongoTemplate]
}

// File renders a template. Includes are found in dirs. The error is value.ErrUnknown when the text depends on an unknown value.
func (r *Renderer) File(name string, dirs []string, scope value.Scope) (text []byte, err error) {
	defer recoverAs(name, &err)
	key := name + "\x00" + strings.Join(dirs, "\x00")
	load := func() (template *pongoTemplate, err error) {
		defer recoverAs(name, &err)
		return parse(r.Files, name, dirs)
	}
	template, err := r.parsed.Get(key, load)
	if template == nil || template.isStale(r.Files) {
		r.parsed.Forget(key)
		template, err = r.parsed.Get(key, load)
	}
	if err != nil {
		return nil, err
	}
	return template.run(scope)
}

// recoverAs turns the library's panic, such as a division by zero, into an error.
func recoverAs(file string, err *error) {
	if r := recover(); r != nil {
		*err = source.Errorf(source.Line(file, 0), "The template failed", "%v", r)
	}
}
