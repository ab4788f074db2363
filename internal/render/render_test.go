package render

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type testScope map[string]cty.Value

func (s testScope) Variable(name string) (cty.Value, error) {
	if v, ok := s[name]; ok {
		return v, nil
	}
	return cty.NilVal, &value.Undefined{Variable: name, Message: "unknown variable " + name}
}

func (s testScope) Function(name string) (funcs.Func, bool) {
	fn, ok := funcs.Table()[name]
	return fn, ok
}

func renderText(name, text string) (string, error) {
	vars, _ := value.FromJSON(`{"yes": true, "no": false, "zero": 0, "f": 1.5, "amp": "a&b", "nothing": null, "xs": [2, 1], "m": {"b": 2, "a": {"x": 1}}, "a-b": 1}`)
	files := source.NewFiles(fstest.MapFS{name: {Data: []byte(text)}})
	out, err := New(files, funcs.Table()).File(source.BuiltinPrefix+name, nil, testScope(value.Fields(vars)))
	return string(out), err
}

func TestTemplatesPrint(t *testing.T) {
	long := strings.Repeat("x", longText)
	for _, c := range [][3]string{
		{"t.tpl", "{{ yes }} {{ f }} {{ xs }} {{ amp }}", `true 1.5 [2,1] a&b`},
		{
			"t.tpl", "{% for k, v in m %}{{ k }}{% endfor %}{% for k in m %}{{ k }}{% endfor %}{% for x in xs %}{{ x }}{{ forloop.Counter }}{% endfor %}", "abab2112",
		},
		{"t.tpl", "{{ no|default:true }} {{ zero|default:5 }} {{ typo.x|default:5 }} {{ nothing|default:5 }}", "false 0 5 5"},
		{"t.tpl", "{{ m['a'].x\n + 1 }} {{ xs|join:\",\" }} {{ upper(amp)|lower }} {{ defined(m.q) }}", "2 2,1 a&b false"},
		{"t.tpl", "\ufeff\r\n\r\n  {% if yes %}\r\nx\r\n  {% endif %}\r\n{ {{- zero -}} }", "\n\nx\n{0}"},
		{
			"t.j2", "{{ ('a' if no else 'b') ~ [5][-1] }} {{ nothing | default(1) }}|{{ typo | upper | default(other) | default(3) }}\n",
			"b5 |3\n",
		},
		{"t.j2", "{% if yes -%}\n " + long + "\n{%- endif %}{{ 'a' * 2 ~ 3 * -2 }} {{ xs + [0] }}", long + "aa-6 [2, 1, 0]"},
		{"t.tpl", "{% macro m(n) %}<{{ n }}>{% endmacro %}{% if yes %}\n " + long + "{{ m(m(1)) }}{% endif %}", "\n " + long + "<<1>>"},
		{"t.j2", "#jinja2: variable_start_string: '[[', variable_end_string: ']]'\n[[ f ]]\n", "1.5\n"},
	} {
		got, err := renderText(c[0], c[1])
		if assert.NoError(t, err, c[1]) {
			assert.Equal(t, c[2], got)
		}
	}
}

func TestTemplatesRefuse(t *testing.T) {
	for _, c := range [][3]string{
		{"t.tpl", "{% if yes %}\n{{ m.typo }}\n{% endif %}", `t.tpl:2: Unknown key "typo" in m`},
		{"t.tpl", "{% if yes %}\n{% endif %}\n{% iff %}", "t.tpl:3: Invalid template"},
		{"t.tpl", "{% for k, v in m.items() %}{% endfor %}", "for k, v in m"},
		{"t.tpl", "{{ loop.index }}", "forloop.Counter"},
		{"t.tpl", `{{ amp or "x" }}`, "coalesce"},
		{"t.tpl", `{% include "../secret" %}`, "outside the template folders"},
		{"t.tpl", `{% include "t.tpl" %}`, "t.tpl -> t.tpl"},
		{"t.j2", "\n{% for x in xs %}\n{{ x.y }}{% endfor %}", "t.j2:3: "},
		{"t.j2", "{{ [typo] }}", "nknown variable typo"},
		{"t.j2", "{{ typo is string }}", "nknown variable typo"},
		{"t.j2", `{% include "t.j2" %}`, "t.j2 -> t.j2"},
		{"t.j2", "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "more than 100 deep"},
		{"t.j2", "{{ range(1000000000) }}", "at most 100,000"},
		{"t.j2", "{{ 1 % 0 }}", "divide by zero"},
	} {
		_, err := renderText(c[0], c[1])
		assert.ErrorContains(t, err, c[2], c[1])
	}
}

func TestAnIncludeMayStandInALongLoop(t *testing.T) {
	files := source.NewFiles(fstest.MapFS{
		"t.j2":    {Data: []byte("{% for n in range(2000) %}\n{% include 'line.j2' %}\n{% endfor %}")},
		"line.j2": {Data: []byte("{{ n % 2 }}")},
	})
	out, err := New(files, funcs.Table()).File(source.BuiltinPrefix+"t.j2", nil, testScope{})
	require.NoError(t, err)
	require.Equal(t, strings.Repeat("01", 1000), string(out))
}

func FuzzTemplates(f *testing.F) {
	f.Add(`{% for k, v in m %}{{ m[k].x|default:"a" }}{% endfor %}{# c #}`)
	f.Add(`{{ (1 if xs[0] is defined else {'a': 2}.a) | string }}{% raw %}{{{% endraw %}`)
	f.Add(`{% macro a(n) %}{{ n ~ amp * 2 }}{% endmacro %}{% set b = a(f) %}{% if b %}{% include "t.j2" %}{% else %}x{% endif %}`)
	f.Fuzz(func(t *testing.T, text string) {
		// Whatever the text is, both languages come back with a result or an error.
		_, _ = renderText("t.j2", text)
		_, _ = renderText("t.tpl", text)
		pieces, err := split("t", text)
		var again strings.Builder
		for _, p := range pieces {
			again.WriteString(p.text)
		}
		require.True(t, err != nil || again.String() == text)
	})
}
