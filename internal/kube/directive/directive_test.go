package kube

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func parsedObject(t *testing.T, text string) *Object {
	t.Helper()
	objects, err := Parse([]byte(text))
	require.NoError(t, err)
	return objects[0]
}

func TestKeepLines(t *testing.T) {
	for name, c := range map[string]struct{ desired, live, want string }{
		"sorted, with the operator's line":  {"b 2\na 1\n", "a 1\nb 2\nport 9", "a 1\nb 2\nport 9"},
		"a changed value":                   {"a 2\n", "a 1\nport 9", "a 2\nport 9\n"},
		"a dropped setting":                 {"a 1\n", "a 1\nb 2\nport 9", "a 1\nport 9\n"},
		"the operator overrides a setting":  {"port 1\n", "port 9", "port 9"},
		"before the operator has written":   {"port 1\n", "port 1\n", "port 1\n"},
		"a word that only starts like one":  {"", "portal 1\nport=9", "port=9\n"},
		"nothing but the operator's":        {"", "port 9", "port 9"},
		"an empty value is not a lost line": {"a \n", "a \nport 9", "a \nport 9"},
	} {
		t.Run(name, func(t *testing.T) {
			got := keepLines(c.desired, c.live, []string{"port"})
			require.Equal(t, c.want, got)
			require.Equal(t, got, keepLines(got, c.live, []string{"port"}), "it is done again before the write")
		})
	}
}

func TestTrigger(t *testing.T) {
	withSync := func(flag string) *Object {
		return parsedObject(t, "{apiVersion: a/v1, kind: A, metadata: {name: a, annotations: {runner.io/trigger: spec.sync}}, "+
			"spec: {sync: "+flag+"}}")
	}
	for name, c := range map[string]struct {
		live                    *Object
		action, neighbour, want Action
		sent                    bool
	}{
		"new":                    {nil, Created, Created, Created, false},
		"cleared, and no change": {withSync("false"), Unchanged, Unchanged, Unchanged, false},
		"pending, and no change": {withSync("true"), Unchanged, Unchanged, Unchanged, true},
		"edited":                 {withSync("false"), Configured, Unchanged, Configured, true},
		"a neighbour is new":     {withSync("false"), Unchanged, Created, Configured, true},
		"pending, and neighbour": {withSync("true"), Unchanged, Configured, Unchanged, true},
	} {
		t.Run(name, func(t *testing.T) {
			change := &Change{Action: c.action, desired: withSync("false"), live: c.live, after: c.live}
			before := c.live.DeepCopy()
			require.NoError(t, followLive(change.desired, c.live))
			fireTriggers([]*Change{change, {Action: c.neighbour}})
			require.Equal(t, c.want, change.Action)
			require.Equal(t, c.sent, at(change.desired.Object, "spec", "sync"))
			require.Equal(t, before, c.live, "the diff needs the live object as it was")
		})
	}
}

func TestBadDirectives(t *testing.T) {
	for annotation, want := range map[string]string{
		`runner.io/trigger: data.a`:                                              "sets to true or false",
		`runner.io/keep-lines: port`:                                             "a list of words for each key",
		`runner.io/keep-lines: "{b: [port]}"`:                                    "b is not one",
		`runner.io/also-delete: "[{kind: Secret, name: s}]"`:                     "a list of {apiVersion, kind, name}",
		`runner.io/also-delete: "[{apiVersion: v1, kind: Secret, nam: s}]"`:      "a list of {apiVersion, kind, name}",
		`runner.io/also-delete: "[{apiVersion: v1, kind: Namespace, name: ns}]"`: "no Namespace",
	} {
		_, err := Parse([]byte("{apiVersion: v1, kind: ConfigMap, metadata: {name: c, annotations: {" + annotation + "}}, data: {a: x}}"))
		require.ErrorContains(t, err, want, annotation)
	}
}
