package jinja_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// FuzzText holds any text to what must be so of all: it gives a value or an error with a place, never a fault; it gives the
// same again; inside raw it stays as it is; and as data it comes back whole from JSON, YAML, base64 and a Python literal.
func FuzzText(f *testing.F) {
	for _, file := range []string{"syntax", "statements", "changes", "filters"} {
		texts, _ := readCases(f, "testdata/"+file+".txt")
		for _, text := range texts {
			f.Add(text)
		}
	}
	s := testScope(f)
	s.offline = true
	f.Fuzz(func(t *testing.T, text string) {
		has := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
		}
		s.renderer = jinja.New()
		first, err := s.value(text)
		if err != nil {
			var problem *source.Problem
			require.ErrorAs(t, err, &problem)
			require.NotEmpty(t, problem.Where.File)
			require.NotContains(t, err.Error(), "fault in runner")
		} else if !has("random", "shuffle", "now", "strftime", "vault", "password") {
			second, err := s.value(text)
			require.NoError(t, err)
			require.Equal(t, first.JSON(), second.JSON())
		}
		if !has("endraw", "\r") {
			raw, err := s.value("{% raw %}<" + text + ">{% endraw %}")
			require.NoError(t, err)
			require.Equal(t, "<"+text+">", raw.AsString())
		}
		if !utf8.ValidString(text) {
			return
		}
		s.vars["text"] = value.Const(value.String(text))
		for _, expression := range []string{
			"text | to_json | from_json", "text | b64encode | b64decode", python.Quote(text, false) + " | string",
			"({'k': [text]} | to_yaml(width=20) | from_yaml).k[0]", "{text: 1} | to_nice_yaml | from_yaml | first",
			"text | regex_search('^' ~ text | regex_escape ~ '\\\\Z')",
		} {
			back, err := s.value("{% set x = " + expression + " %}{{ x }}")
			require.NoError(t, err, expression)
			require.Equal(t, text, back.AsString(), expression)
		}
	})
}
