package pongo_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/pongo"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type scope struct {
	secret.Set
	variables value.Value
}

func (s *scope) Variable(name string) (value.Value, error) {
	if v, ok := s.variables.Lookup(name); ok {
		return v, nil
	}
	return value.Null(), &value.Undefined{Variable: name, Message: "unknown variable " + name}
}

func (*scope) Function(name string) (value.Func, bool) {
	function, ok := funcs.Table()[name]
	return function, ok
}

func (*scope) Resolve(_ string, definition *value.Node) (value.Value, error) {
	return definition.Raw(), nil
}

// render has the variables m, none and text.
func render(t *testing.T, template, text string) (string, error) {
	node, _ := value.ParseYAML("", []byte("{m: {b: true, a: [1.0]}, none: ~}"))
	variables := node.Raw().Edit()
	variables.Set("text", value.String(text))
	files := source.NewFiles(fstest.MapFS{"t.tpl": {Data: []byte(template)}})
	out, err := (&pongo.Renderer{Files: files}).File("builtin:t.tpl", nil, &scope{variables: variables.Value()})
	return string(out), err
}

func TestTemplatesAreStrict(t *testing.T) {
	for template, want := range map[string]string{
		"{% for k, v in m %}{{ k }}={{ v }} {% endfor %}":             "a=[1.0] b=true ",
		"{{ text }} {{ text|json }} {{ upper(text) }}":                `<a> "<a>" <A>`,
		"{{ none|default:1 }}{{ typo|default:2 }}{{ m.b|default:3 }}": "12true",
		"a\n  {% if defined(m.c) %}\nb\n  {% endif %}\nc":             "a\nc",
	} {
		got, err := render(t, template, "<a>")
		require.NoError(t, err, template)
		assert.Equal(t, want, got, template)
	}
	for template, want := range map[string]string{
		"\n{{ typo }}": "t.tpl:2: Unknown variable typo", "{{ m.c }}": `Unknown key "c" in m`, "{{ none }}": "This value is null",
		"{% for a, b in m.a %}{% endfor %}": "needs a map",
	} {
		_, err := render(t, template, "")
		assert.ErrorContains(t, err, want, template)
	}
}

// FuzzTemplates holds any text to this: as a template it gives the same twice, or an error that names the file; and as a value
// it is printed as it is, never evaluated.
func FuzzTemplates(f *testing.F) {
	for _, seed := range []string{
		"{{ m.a.0 + 1 }}", "{% for k, v in m %}{{ k|upper }}{% endfor %}", "{% macro f(a) %}{{ a }}{% endmacro %}{{ f(text) }}", "{{ typo", "\xff{# #}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if first, err := render(t, text, "x"); err != nil {
			require.ErrorContains(t, err, "t.tpl")
		} else if !strings.Contains(text, "random") && !strings.Contains(text, "now") && !strings.Contains(text, "lorem") {
			second, _ := render(t, text, "x")
			require.Equal(t, first, second)
		}
		printed, err := render(t, "<{{ text }}>", text)
		require.NoError(t, err)
		require.Equal(t, "<"+text+">", printed)
	})
}
