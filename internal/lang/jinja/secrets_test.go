package jinja_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/jinja/lookups"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

const canary = "Zq7-canary/Xw9.Kp3"

// leaks reports whether what would be shown has a piece of the canary, in any case or order.
func leaks(shown string) bool {
	shown = strings.ToLower(shown)
	return slices.ContainsFunc([]string{"zq7", "xw9", "kp3", "7qz", "9wx", "3pk"}, func(piece string) bool {
		return strings.Contains(shown, piece)
	})
}

// callsOfEverything has the secret in each place of each filter, test, method and lookup, alone and inside a list or map.
func callsOfEverything() (texts []string) {
	secrets := []string{"pw", "[pw, 'b']", "{'k': pw}", "[{'k': pw, 'key': pw, 'value': 1}]", "(pw ~ '([%{\\')", "hostvars.h0"}
	add := func(format string, tables ...python.Table) {
		for _, table := range tables {
			for name := range table {
				for _, secret := range secrets {
					for _, call := range [][2]string{
						{secret, ""}, {secret, "1"}, {secret, "'k'"}, {secret, "'.', 'b'"}, {secret, secret},
						{"'a'", secret}, {"[{'k': 1}]", secret}, {"{'k': 1}", secret}, {"'a'", "'a', " + secret},
					} {
						texts = append(texts, fmt.Sprintf(format, call[0], name, call[1]))
					}
				}
			}
		}
	}
	names := func(all ...string) python.Table {
		table := python.Table{}
		for _, name := range all {
			table[name] = nil
		}
		return table
	}
	library := filters.Ansible.Library()
	// A key takes long to derive, and TestSecretsInOtherForms has these.
	maps.DeleteFunc(library.Filters, func(name string, _ *python.Function) bool { return name == "password_hash" || name == "vault" })
	add("{{ %s | %s(%s) }}", library.Filters, names("default", "mandatory", "ternary", "map", "select", "selectattr"))
	add("{{ [%s] | select('%s', %s) | length }}", library.Tests)
	add("{{ %s.%s(%s) }}", python.TextMethods(), python.ListMethods(), python.MapMethods(), names("pop", "remove", "update", "setdefault"))
	add("{{ %[2]s(%[1]s, %[3]s) }}", names("range", "dict", "namespace", "undef", "now"))
	for name := range lookups.Table() {
		add("{{ lookup('%[2]s', %[1]s, %[3]s) }}", names(name))
	}
	return texts
}

func secretScope(t *testing.T, renderer *jinja.Renderer) *scope {
	s := newScope(t, "", t.Name())
	s.renderer, s.offline = renderer, true
	s.vars["pw"] = value.Const(s.Mark(value.String(canary)))
	withHosts(s, 1)
	return s
}

// requireHidden checks what a task would print: the value, or the error.
func requireHidden(t *testing.T, s *scope, text string) bool {
	v, err := s.value(text)
	shown := s.HideValue(v).JSON()
	if err != nil {
		shown = s.Hide(err.Error())
	}
	assert.False(t, leaks(shown), "%s shows %s", text, shown)
	assert.NotContains(t, shown, "fault in runner", text)
	return err == nil
}

func TestNoFunctionShowsASecret(t *testing.T) {
	renderer, answered := jinja.New(), 0
	for _, text := range callsOfEverything() {
		// A set of its own, so that what one call registered does not hide the next one's leak.
		if requireHidden(t, secretScope(t, renderer), text) {
			answered++
		}
	}
	require.Greater(t, answered, 2000)
	require.True(t, leaks(strings.ToUpper(canary)))
}

func TestSecretsInOtherForms(t *testing.T) {
	for _, text := range []string{
		"{{ pw[:5] }}", "{{ pw[::-1] }}", "a{{ pw[0] }}{{ pw[1] }}{{ pw[2] }}", "{{ pw[0] ~ pw[1] ~ pw[2] }}", "{{ '%.5s' % pw }}",
		"{% for c in pw %}{{ c }}{% endfor %}", "a\nb={% for c in pw %}{{ c | upper }}{% endfor %}\nc", "{{ pw | list | join }}",
		"{% filter upper %}a{{ pw }}{% endfilter %}", "{% macro m(x) %}a{{ x }}{% endmacro %}{{ m(pw) | upper }}", "{{ {pw[:3]: 1} }}",
		"{{ ('a' ~ hostvars) | upper }}", "{% set s %}a{{ hostvars }}{% endset %}{{ s | upper }}", "{{ pw.split('.') | last }}",
		"{{ hostvars | json_query('*.reverse(password)') }}", "{{ hostvars.values() | join(attribute='password') | upper }}",
		"{{ pw | vault('k') | unvault('k') | upper }}", "{{ 'x' | vault(pw) }}", "{{ 'x' | password_hash('md5', pw[:3]) }}",
		"{{ ('{\"a\": \"' ~ pw ~ '\"}') | from_json | dict2items | map(attribute='value') | map('upper') }}",
	} {
		assert.True(t, requireHidden(t, secretScope(t, jinja.New()), text), text)
	}
}

func TestASecretInAFileHidesNoMoreThanItsLine(t *testing.T) {
	s := secretScope(t, jinja.New())
	text, err := renderFile(t, s, "user=admin\npassword={{ pw }}\nspelled={% for c in pw %}{{ c }},{% endfor %}\n\nport=22\n")
	require.NoError(t, err)
	assert.Equal(t, "user=admin\npassword=********\n********\nport=22\n", s.Hide(text))
}
