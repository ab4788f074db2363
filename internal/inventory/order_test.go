package inventory

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

// The orders are those of ansible-inventory 2.20.
func TestMergedHostsComeFirst(t *testing.T) {
	const anchors = "a: {hosts: &a {a1: , both: }}\nb: {hosts: &b {b1: , both: }}\n"
	for hosts, want := range map[string][]string{
		"{own: , <<: *a}": {"a1", "both", "own"}, "{<<: [*a, *b], own: }": {"b1", "both", "a1", "own"}, "{both: , <<: *b}": {"b1", "both"},
	} {
		node, problems := value.ParseYAML("hosts.yml", []byte(anchors+"g: {hosts: "+hosts+"}"))
		require.Empty(t, problems)
		l := &loader{Inventory: newInventory(), ctx: t.Context()}
		l.tree(node)
		l.settle()
		got, _, err := l.Match("g")
		require.NoError(t, err)
		require.Equal(t, want, got, hosts)
	}
}

func TestNestingAtRunTime(t *testing.T) {
	inv := newInventory()
	inv.AddHost("h", []string{"child"}, nil)
	require.Equal(t, []string{"h"}, inv.Nest([]string{"child"}, []string{"parent"}))
	require.Empty(t, inv.Nest([]string{"parent"}, []string{"child"}))
	hosts, _, err := inv.Match(`parent:&~(?!x)\w`)
	require.NoError(t, err)
	require.Equal(t, []string{"h"}, hosts)
}
