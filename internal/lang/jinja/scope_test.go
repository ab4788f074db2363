package jinja_test

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// scope is the least that a template needs: variables that are evaluated on use, one folder, and a set of secrets.
type scope struct {
	secret.Set
	renderer *jinja.Renderer
	vars     value.Vars
	dirs     []string
	files    *source.Files
	chain    []string
	offline  bool
	template string
	dialect  jinja.Dialect
}

func newScope(t testing.TB, variables string, dirs ...string) *scope {
	t.Helper()
	node, problems := value.ParseYAML("vars.yml", []byte(variables))
	require.NoError(t, problems.Err())
	return &scope{renderer: jinja.New(), vars: node.Vars(), dirs: dirs, files: source.NewFiles(nil)}
}

func (s *scope) Variable(name string) (value.Value, error) {
	if name == "ansible_managed" && s.template != "" {
		return value.String(s.Settings().ManagedFormat()), nil
	}
	if s.vars[name] == nil {
		return value.Null(), &value.Undefined{Variable: name, Message: "unknown variable " + name}
	}
	return s.Resolve(name, s.vars[name])
}

func (s *scope) Resolve(name string, definition *value.Node) (value.Value, error) {
	if slices.Contains(s.chain, name) {
		return value.Null(), value.ErrCycle
	}
	s.chain = append(s.chain, name)
	defer func() { s.chain = s.chain[:len(s.chain)-1] }()
	return definition.Build(func(leaf *value.Node) (value.Value, error) {
		if leaf.Form == value.TemplateForm {
			return s.renderer.Value(leaf.Value.AsString(), leaf.Where, s)
		}
		return leaf.Value, nil
	})
}

func (s *scope) Function(name string) (value.Func, bool) {
	return func(args []value.Value, _ map[string]value.Value) (value.Value, error) { return s.Mark(args[0]), nil }, name == "sensitive"
}

func (s *scope) Match([]string) (value.Value, error) { return value.Strings([]string{"h"}), nil }
func (s *scope) Definition(name string) *value.Node  { return s.vars[name] }
func (s *scope) CannotRun(source.Problems)           {}
func (s *scope) Volatile()                           {}
func (s *scope) MayAct() bool                        { return !s.offline }
func (s *scope) Acted()                              {}
func (s *scope) Context() context.Context            { return context.Background() }
func (s *scope) Names() []string                     { return slices.Sorted(maps.Keys(s.vars)) }
func (s *scope) Files() *source.Files                { return s.files }
func (s *scope) Dirs(string) []string                { return s.dirs }

func (s *scope) Dialect() jinja.Dialect     { return s.dialect }
func (s *scope) Settings() *config.Settings { return &config.Settings{} }
func (s *scope) TemplateName() string       { return s.template }

func (s *scope) NamesWhere(wanted func(string) bool) []string {
	return slices.DeleteFunc(s.Names(), func(name string) bool { return !wanted(name) })
}

func (s *scope) IsInVariable() bool { return len(s.chain) > 0 }

func (s *scope) EnterTemplate(file jinja.File) func() {
	outer := s.template
	s.template = file.Name
	return func() { s.template = outer }
}

func (s *scope) Unrendered(string) {}

func (s *scope) RenderAgain(v value.Value, _ source.Position) (value.Value, error) { return v, nil }

func (s *scope) Reuse(_ any, _ value.Value, compute func() (value.Value, bool)) value.Value {
	result, _ := compute()
	return result
}

func (s *scope) value(text string) (value.Value, error) {
	return s.renderer.Value(text, source.Line("vars.yml", 1), s)
}

func (s *scope) Read(name string) (value.Value, bool, error) {
	v, err := s.Variable(name)
	return v, false, err
}
