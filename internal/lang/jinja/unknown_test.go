package jinja_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func offlineScope(t *testing.T) *scope {
	s := newScope(t, "n: 1")
	s.offline = true
	s.vars["fact"] = value.Const(value.Unknown())
	s.vars["some"] = value.Const(value.Object(map[string]value.Value{"known": value.Int(2), "fact": value.Unknown()}))
	return s
}

func TestUnknownValuesFlowThrough(t *testing.T) {
	for _, text := range []string{
		"{{ fact.a[0].split() | first | int + 1 }}", "a{{ fact }}", "{{ fact | default(1) }}", "{{ fact is defined }}", "{{ not fact }}",
		"{{ n in fact }}", "{{ fact and 1 }}", "{{ 1 if fact else 1 / 0 }}", "{{ some | to_json }}", "{{ {fact: 1} }}",
		"{{ dict(**fact) }}",
		"{{ some.values() | select | list }}", "{{ some.values() | sort }}", "{{ 1 in some.values() }}", "{{ lookup('vars', fact) }}",
		"{% if fact %}a{% endif %}", "{% for a, b in fact %}{{ loop.index }}{% endfor %}", "{% for x in [1] if fact %}a{% endfor %}",
		"{% if fact %}{% set n = 2 %}{% endif %}{{ n }}",
		"{% set l = [] %}{% for x in fact %}{% set _ = l.append(1) %}{% endfor %}{{ l | length }}",
		"{% set ns = namespace(a=1) %}{% if fact %}{% set ns.a = 2 %}{% endif %}{{ ns.a }}", "{% include fact %}",
		"{% set d = {} %}{% set _ = d.update(fact) %}{{ d.a }}", "{% set d = {} %}{% set _ = d.update(fact) %}{{ 'a' in d }}",
		"{% for x in [1, 0] %}{{ 1 / x }}{% if fact %}{% break %}{% endif %}{% endfor %}",
		"{% macro m(x) %}{% if x %}{{ m(x - 1) }}{{ m(x - 1) }}{% endif %}{% endmacro %}{{ m(fact) }}",
		"{{ lookup('pipe', 'exit 1') }}", "{{ lookup('password', 'never-written') }}",
	} {
		got, err := offlineScope(t).value(text)
		require.NoError(t, err, text)
		assert.False(t, got.IsKnown(), text)
	}
	for text, want := range map[string]string{
		"{{ some.known }}": "2", "{{ some | length }}": "2", "{{ n or fact }}": "1", "{{ n | default(fact) }}": "1",
		"{{ n | ternary(3, fact) }}": "3", "{{ (some | combine({'a': 4})).a }}": "4", "{% set x = fact %}{{ n }}": "1",
	} {
		got, err := offlineScope(t).value(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got.JSON(), text)
	}
}

func TestOnlyAMissingVariableCountsInAGuessedBranch(t *testing.T) {
	for _, text := range []string{
		"{% if fact %}{{ 1 / 0 }}{{ some.absent }}{% endif %}", "{% if fact and extra is defined %}{{ extra }}{% endif %}",
	} {
		_, err := renderFile(t, offlineScope(t), text)
		require.ErrorIs(t, err, value.ErrUnknown, text)
	}
	for _, text := range []string{"\n{% if fact %}{% else %}{{ typo }}{% endif %}", "{% for x in fact %}\n{{ x and typo }}{% endfor %}"} {
		_, err := renderFile(t, offlineScope(t), text)
		require.ErrorAs(t, err, new(value.Uncertain), text)
		assert.EqualError(t, err, "main.j2:2: Unknown variable typo")
	}
	_, err := renderFile(t, offlineScope(t), "{{ fact }}{{ typo }}")
	require.True(t, value.IsUnset(err, "typo"))
	require.NotErrorAs(t, err, new(value.Uncertain))
}
