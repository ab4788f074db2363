package pongo

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type testScope struct {
	*secret.Set
	vars      map[string]value.Value
	functions map[string]value.Func
}

func newScope() testScope {
	vars, _ := value.FromJSON(`{"yes": true, "no": false, "zero": 0, "f": 1.5, "amp": "a&b", "nothing": null, "xs": [2, 1],
		"m": {"b": 2, "a": {"x": 1}}, "a-b": 1}`)
	s := testScope{&secret.Set{}, vars.Fields(), funcs.Table()}
	s.vars["unknown"], s.vars["password"] = value.Unknown(), s.Mark(value.String("hunter 22"))
	return s
}

func (s testScope) Variable(name string) (value.Value, error) {
	if v, ok := s.vars[name]; ok {
		return v, nil
	}
	return value.Null(), &value.Undefined{Variable: name, Message: "unknown variable " + name}
}

func (s testScope) Function(name string) (value.Func, bool) {
	fn, ok := s.functions[name]
	return fn, ok
}

func (testScope) Resolve(_ string, definition *value.Node) (value.Value, error) {
	return definition.Raw(), nil
}

func (s testScope) render(text string) (string, error) {
	renderer := Renderer{Files: source.NewFiles(fstest.MapFS{"t.tpl": {Data: []byte(text)}})}
	out, err := renderer.File(source.BuiltinPrefix+"t.tpl", nil, s)
	return string(out), err
}

func TestTemplatesPrint(t *testing.T) {
	long := strings.Repeat("x", longText)
	for text, want := range map[string]string{
		"{{ yes }} {{ f }} {{ xs }} {{ amp }}":                                                       `true 1.5 [2,1] a&b`,
		"{% for k, v in m %}{{ k }}{% endfor %}{% for k in m %}{{ k }}{% endfor %}":                  "abab",
		"{% for x in xs %}{{ x }}{{ forloop.Counter }}{% endfor %}":                                  "2112",
		"{{ no|default:true }} {{ zero|default:5 }} {{ typo.x|default:5 }} {{ nothing|default:5 }}":  "false 0 5 5",
		"{{ m['a'].x\n + 1 }} {{ xs|join:\",\" }} {{ upper(amp)|lower }} {{ defined(m.q) }}":         "2 2,1 a&b false",
		"\ufeff\r\n\r\n  {% if yes %}\r\nx\r\n  {% endif %}\r\n{ {{- zero -}} }":                     "\n\nx\n{0}",
		"{% macro m(n) %}<{{ n }}>{% endmacro %}{% if yes %}\n " + long + "{{ m(m(1)) }}{% endif %}": "\n " + long + "<<1>>",
	} {
		got, err := newScope().render(text)
		if assert.NoError(t, err, text) {
			assert.Equal(t, want, got)
		}
	}
}

func TestTemplatesRefuse(t *testing.T) {
	for text, want := range map[string]string{
		"{% if yes %}\n{{ m.typo }}\n{% endif %}":             `t.tpl:2: Unknown key "typo" in m`,
		"{% if yes %}\n{% endif %}\n{% iff %}":                "t.tpl:3: Invalid template",
		"{% for k, v in m.items() %}{% endfor %}":             "for k, v in m",
		"{{ loop.index }}":                                    "forloop.Counter",
		`{{ amp or "x" }}`:                                    "coalesce",
		`{% include "../secret" %}`:                           "outside the template folders",
		`{% include "t.tpl" %}`:                               "t.tpl -> t.tpl",
		"\n{{ }}":                                             "t.tpl:2: An expression is missing",
		"{% for x in %}{% endfor %}":                          "t.tpl:1: An expression is missing",
		"{{ defined() }}":                                     "t.tpl:1: An expression is missing",
		"{{ xs[] }}":                                          "t.tpl:1: An expression is missing",
		"{{ yes, no }}":                                       "t.tpl:1: Only one value",
		"{% for x in xs, xs %}{% endfor %}":                   "t.tpl:1: Only one value",
		"{{ 1 % zero }}":                                      "t.tpl",
		"{{ nothing }}":                                       "This value is null",
		"{% for k, v in unknown %}{% endfor %}":               value.ErrUnknown.Error(),
		"{% if unknown %}{% else %}{{ m.typo }}{% endif %}":   value.ErrUnknown.Error(),
		"{% if unknown %}{% else %}{{ misspelt }}{% endif %}": "nknown variable misspelt",
	} {
		_, err := newScope().render(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestWhatTheLibrarysFiltersMakeOfASecretIsHidden(t *testing.T) {
	for _, text := range []string{
		"{{ password|capfirst }}", `{{ password|cut:" " }}`, "{{ password|make_list|join:\"-\" }}", "{{ password|iriencode }}",
		"{% macro m() %}x{{ password }}{% endmacro %}{{ m()|phone2numeric }}", "{% for c in password|make_list %}{{ c }}.{% endfor %}",
		"{% with p=password %}{{ p|truncatechars:8 }}{% endwith %}",
	} {
		scope := newScope()
		got, err := scope.render(text)
		require.NoError(t, err, text)
		assert.Equal(t, secret.Mask, scope.Hide(got), text)
	}
}

// FuzzTemplates holds any text to this: as a template it gives the same twice, or an error that names the file; and as a value
// it is printed as it is, never evaluated.
func FuzzTemplates(f *testing.F) {
	for _, seed := range []string{
		"{{ xs.0 + 1 }}", "{% for k, v in m %}{{ k|upper }}{% endfor %}", "{% macro f(a) %}{{ a }}{% endmacro %}{{ f(text) }}", "{{ typo", "\xff{# #}",
	} {
		f.Add(seed)
	}
	scope := newScope()
	f.Fuzz(func(t *testing.T, text string) {
		scope.vars["text"] = value.String(text)
		if first, err := scope.render(text); err != nil {
			require.ErrorContains(t, err, "t.tpl")
		} else if !strings.Contains(text, "random") && !strings.Contains(text, "now") && !strings.Contains(text, "lorem") {
			second, _ := scope.render(text)
			require.Equal(t, first, second)
		}
		printed, err := scope.render("<{{ text }}>")
		require.NoError(t, err)
		require.Equal(t, "<"+text+">", printed)
	})
}
