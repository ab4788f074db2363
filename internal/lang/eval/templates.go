package eval

import (
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Files returns the reader of the control machine's files. Whatever is worked out from one is not kept for the next item.
func (s *Scope) Files() *source.Files {
	s.trail.varies = true
	s.trail.volatiles++
	return s.env.Files
}

// Definition returns how a variable is written. It is nil for one with a declared type, which holds only for the whole.
func (s *Scope) Definition(name string) *value.Node {
	s.recording.spoil()
	if _, bound := s.bound[name]; bound || s.source.Declaration(name) != nil {
		return nil
	}
	node, _ := s.source.Definition(name)
	return node
}

// Match returns the hosts of some patterns.
func (s *Scope) Match(patterns []string) (value.Value, error) { return s.source.Match(patterns) }

// Dirs lists where to look for "templates" or "files".
func (s *Scope) Dirs(kind string) []string { return s.source.Dirs(kind) }

// Template renders a template file, found by the playbook's search path: Jinja if its name ends in .j2 or the task is in YAML, else pongo2.
// The error is value.ErrUnknown when the text depends on an unknown value.
func (s *Scope) Template(name string) ([]byte, error) { return s.TemplateWith(name, nil) }

// TemplateWith is Template with Jinja's settings, by the names that Ansible has for them.
func (s *Scope) TemplateWith(name string, settings map[string]string) (text []byte, err error) {
	dirs := s.Dirs("templates")
	file, err := s.Files().Find(dirs, name)
	if err != nil {
		return nil, err
	}
	if err := s.enter(link{name: file}, source.Line(file, 0)); err != nil {
		return nil, err
	}
	defer s.leave()
	defer s.EnterTemplate(jinja.File{Name: name, Path: file})()
	switch {
	case strings.HasSuffix(file, ".j2") || s.source.IsAnsible():
		text, err = s.jinjaFile(file, settings)
	case len(settings) > 0:
		return nil, fmt.Errorf("%s is a pongo2 template, and takes none of Jinja's settings", name)
	default:
		text, err = s.pongoFile(file, dirs)
	}
	if s.env.Files.IsSecret(file) && !errors.Is(err, value.ErrUnknown) {
		s.env.Secrets.Add(string(text))
		return text, source.At(source.Line(file, 0), err).Conceal(file).Err()
	}
	return text, err
}

func (s *Scope) pongoFile(file string, dirs []string) ([]byte, error) {
	text, err := s.reuseValue(file+"\x00"+strings.Join(dirs, "\x00"), func() (value.Value, error) {
		text, err := s.env.pongo.File(file, dirs, templateScope{s})
		return value.String(string(text)), err
	})
	return []byte(text.AsString()), err
}

func (s *Scope) jinjaFile(file string, settings map[string]string) ([]byte, error) {
	options := syntax.Defaults()
	for name, setting := range settings {
		if err := options.Set(name, setting); err != nil {
			return nil, err
		}
	}
	text, err := s.env.jinja.Template(file, options, templateScope{s})
	return []byte(text.AsString()), err
}

// templateScope lets a template see the locals of the role that renders it. The variables that it reads do not see them.
type templateScope struct{ *Scope }

func (t templateScope) Variable(name string) (value.Value, error) {
	if t.meansLocals(name) {
		return value.Locals(t.source.Locals(), t.Scope), nil
	}
	return t.Scope.Variable(name)
}

func (t templateScope) Read(name string) (v value.Value, volatile bool, err error) {
	if t.meansLocals(name) {
		return value.Locals(t.source.Locals(), t.Scope), false, nil
	}
	return t.Scope.Read(name)
}

func (t templateScope) meansLocals(name string) bool {
	if name != value.LocalsName {
		return false
	}
	_, shadowed := t.bound[name]
	return !shadowed && len(t.source.Locals()) > 0
}
