package jinja_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/source"
)

// renderFile renders main.j2, beside some other files.
func renderFile(t *testing.T, s *scope, text string, others ...string) (string, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(append(others, "main.j2", text), 2) {
		require.NoError(t, os.WriteFile(file[0], []byte(file[1]), 0o600))
	}
	out, err := s.renderer.Template("main.j2", syntax.Defaults(), s)
	return out.AsString(), err
}

func TestErrorsSayWhereAndWhy(t *testing.T) {
	for _, c := range []struct{ text, where, why string }{
		{"a\n  {{ typo }}", "main.j2:2:6", "Unknown variable typo"},
		{"{{ m.zome }}", "main.j2:1:4", `Unknown key "zome" in m. Did you mean "zone"?`},
		{"{{ m['1'] }}", "main.j2:1:4", "a number and a string are different keys"},
		{"{% set x = m.a.b %}\n\n{{ x }}", "main.j2:1:12", `Unknown key "a" in m`},
		{"é {{ 1 + 'a' }}", "main.j2:1:8", "Cannot use + on a number and a string. Join texts with ~"},
		{"{{ 'a' | uper }}", "main.j2:1:10", `There is no filter "uper". Did you mean "upper"?`},
		{"{{ 'a' | urlize }}", "main.j2:1:10", `There is no filter "urlize"`},
		{"{{ 'a'.encode() | default(1) }}", "main.j2:1:4", "The method encode of a string is not supported"},
		{"{{ m | to_yaml(canonical=true) }}", "main.j2:1:8", `to_yaml(): it has no argument "canonical"`},
		{"{{ 'a' | regex_replace('a', '\\\\2') }}", "main.j2:1:10", "has no group 2"},
		{"{{ lookup('dig', 'X') }}", "main.j2:1:4", `There is no lookup "dig"`},
		{"\n{% for x in m %}\n{% endif %}", "main.j2:3:4", `unknown tag "endif". The open for ends with endfor`},
		{"\n{% if m %}\n", "main.j2:2:4", "this if has no endif"},
		{"#jinja2: trim_blocks: False\n{{ 'a }}", "main.j2:2:4", "this string has no closing quote"},
		{"#jinja2: line_statement_prefix: '%'\n", "main.j2:1:1", `unknown #jinja2 setting "line_statement_prefix"`},
		{"{% autoescape true %}{% endautoescape %}", "main.j2:1:4", "autoescape is not supported"},
		{"{% include '../x.j2' %}", "main.j2:1:12", "is outside the template folders"},
		{"{% include 'bad.j2' %}", "bad.j2:2:8", "expected an expression"},
		{"{% import 'lib.j2' as lib %}{{ lib.f() }}", "lib.j2:1:19", `Add "with context"`},
		{"a{{ range }}", "main.j2:1:2", "Cannot print the function range"},
	} {
		t.Run(c.text, func(t *testing.T) {
			_, err := renderFile(t, newScope(t, "m: {zone: a, 1: b}"), c.text,
				"bad.j2", "\n{{ 1 + }}", "lib.j2", "{% macro f() %}{{ m }}{% endmacro %}x")
			var problem *source.Problem
			require.ErrorAs(t, err, &problem)
			assert.Equal(t, c.where, fmt.Sprint(problem.Where, ":", problem.Where.Column))
			assert.ErrorContains(t, problem, c.why)
		})
	}
}

func TestLimits(t *testing.T) {
	loops := func(body string) string {
		return "{% for i in range(1001) %}{% for j in range(1000) %}" + body + "{% endfor %}{% endfor %}"
	}
	for text, want := range map[string]string{
		"{% include 'main.j2' %}": "main.j2 -> main.j2", "{% extends 'main.j2' %}": "main.j2 -> main.j2",
		"{{ lookup('template', 'main.j2', errors='ignore') }}":                    "main.j2 -> main.j2",
		"{% macro m() %}{{ m() | default(1) }}{% endmacro %}{% set _ = m() %}":    "more than 100 deep",
		"{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(40) }}": "100000 macro calls",
		"{% set l = [1] %}{% for x in l %}{% set _ = l.append(x) %}{% endfor %}":  "over the limit",
		"{% set l = [] %}{% set l = l | list %}{% set _ = l.append(l) %}{{ l }}":  "contains itself",
		loops(""):                         "1000000 loop items",
		loops("{{ 'x' * 9999 }}"):         "over the limit of 32 MiB",
		strings.Repeat("{% if 1 %}", 101): "nested too deeply",
		"{{ " + strings.Repeat("[", 101) + strings.Repeat("]", 101) + " }}": "nested too deeply",
		strings.Repeat("{{ 1 }}", 200_001):                                  "too many tags",
		"{{ range(100001) }}":                                               "at most 100,000",
	} {
		_, err := renderFile(t, newScope(t, "", "."), text)
		assert.ErrorContains(t, err, want, text[:min(len(text), 100)])
	}
	for _, expression := range []string{
		"'x' * 10 ** 10", "[1] * 10 ** 10", "9 ** 9 ** 9 ** 9 ** 9 ** 9", "'x' | center(10 ** 10)", "'%9999999999d' % 1",
		"'{:.9999999999f}'.format(1)",
		"big | replace('x', big)", "big | regex_replace('x', big)", "range(9999) | join(big)", "range(99) | permutations(9)",
		"range(999) | product(repeat=9)", "'a\\nb' | indent(10 ** 10)", "[[1]] | to_json(indent=10 ** 10)",
		"range(9999) | map('center', 99999)",
		"query('sequence', 'end=9999999999')",
	} {
		_, err := newScope(t, `big: "{{ 'x' * 99999 }}"`).value("{{ " + expression + " }}")
		assert.ErrorContains(t, err, "over the limit of 32 MiB", expression)
	}
}

func TestFiles(t *testing.T) {
	s := newScope(t, "n: 1")
	for text, want := range map[string]string{
		"": "", "\n": "", "{{ n }}\n": "1", "{{ [n] }}": "[1]", "n={{ n }}\n\n": "n=1\n\n",
		"\ufeffa\r\n{% if n %}\r\nb\r\n{% endif %}\r\n": "\ufeffa\nb\n",
		`{{ 'a\tb' }}.`: "a\tb.", "\xff{{ n }}": "\xff1", "<{{ 'a' if not n }}>": "<>",
		"{% for x in [1, 2, 3, 4] %}{% if x == 2 %}{% continue %}{% elif x == 4 %}{% break %}{% endif %}{{ x }}{% endfor %}": "13",
		"{% set l = [] %}{% do l.append(n) %}{{ l }}": "[1]",
	} {
		// One renderer sees main.j2 change each time.
		got, err := renderFile(t, s, text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestExpression(t *testing.T) {
	s := newScope(t, "n: 1")
	for text, want := range map[string]string{"n > 0 and\n missing is undefined": "true", `'a\nb' | length`: "3",
		`'{{ n }}' == 1`: "true"} {
		got, err := s.renderer.Expression(text, source.Line("site.yml", 3), s)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.JSON(), text)
	}
	_, err := s.renderer.Expression("n 1", source.Line("site.yml", 3), s)
	require.ErrorContains(t, err, "site.yml:3: Invalid Jinja. At column 3 of the text")
	got, err := s.renderer.Expression("missing | default(omit)", source.Line("site.yml", 3), s)
	require.NoError(t, err)
	require.True(t, got.IsOmitted())
}
