package jinja_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

// countedMap is a lazy map that counts what is asked of it.
type countedMap struct {
	keys  []string
	entry func(key string) (value.Value, bool)
	asked *int
}

func (m countedMap) Keys() []string { return m.keys }

func (m countedMap) Get(key string) (value.Value, error) {
	*m.asked++
	if v, ok := m.entry(key); ok {
		return v, nil
	}
	return value.Null(), &value.Undefined{Message: "there is no " + key}
}

// withHosts adds hosts and hostvars, in which each host has ip, password and many other variables.
func withHosts(s *scope, count int) (asked *int) {
	asked = new(int)
	var hosts, names []string
	for i := range count {
		hosts = append(hosts, fmt.Sprint("h", i))
	}
	for i := range 50 {
		names = append(names, fmt.Sprint("v", i))
	}
	password := s.Mark(value.String(canary))
	s.vars["hosts"] = value.Const(value.Strings(hosts))
	s.vars["hostvars"] = value.Const(value.LazyMap(countedMap{hosts, func(host string) (value.Value, bool) {
		return value.LazyMap(countedMap{append(names, "password"), func(name string) (value.Value, bool) {
			if name == "password" {
				return password, true
			}
			return value.String("10.0.0." + host[1:]), name == "ip" || name[0] == 'v'
		}, asked}), host[0] == 'h'
	}, asked}))
	return asked
}

func TestHostVariablesAreComputedOnlyWhenAskedFor(t *testing.T) {
	const hosts = 100
	for _, text := range []string{
		"{{ hosts | map('extract', hostvars) | map(attribute='ip') | list | length }}",
		"{{ hosts | map('extract', hostvars, 'ip') | unique | length }}",
		"{{ hostvars.values() | selectattr('ip', 'defined') | sort(attribute='ip') | length }}",
		"{{ hostvars | dict2items | map(attribute='value.ip') | length }}",
		"{{ hostvars | json_query('*.ip') | length }}",
		"{{ hosts | select('in', hostvars) | length }}",
		"{% set l = [] %}{% for h, v in hostvars.items() if 'ip' in v and 'no' not in v %}" +
			"{% set _ = l.append(v.get('ip')) %}{% endfor %}{{ l | length }}",
		"{% for h in hostvars %}{% set v = hostvars[h] | default({}) %}" +
			"{{ loop.index if v.ip and v is mapping and loop.last else none }}{% endfor %}",
	} {
		s := newScope(t, "")
		asked := withHosts(s, hosts)
		got, err := s.value(text)
		require.NoError(t, err, text)
		assert.Equal(t, value.Int(hosts).JSON(), got.JSON(), text)
		assert.LessOrEqual(t, *asked, 4*hosts, text)
	}
}

func TestChangesStayInsideTheRendering(t *testing.T) {
	s := newScope(t, "m: {l: [1]}")
	m, err := s.Variable("m")
	require.NoError(t, err)
	s.vars["m"] = value.Const(m)
	for range 2 {
		got, err := s.value("{% set _ = m.l.append(2) %}{% set _ = m.update(k=m.l | length) %}{{ m }}")
		require.NoError(t, err)
		assert.JSONEq(t, `{"l": [1, 2], "k": 2}`, got.JSON())
	}
	assert.JSONEq(t, `{"l": [1]}`, m.JSON())
}
