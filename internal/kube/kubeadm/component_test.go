package kubeadm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestMergingAComponentsLists(t *testing.T) {
	parse := func(text string) value.Value {
		node, problems := value.ParseYAML("f", []byte(text))
		require.Empty(t, problems)
		return node.Raw()
	}
	flags, volumes, names := parse("{v: 1, profiling: false}"), parse("[{name: audit}]").Items(), parse("[a]").Items()
	const profiling = "{name: profiling, value: 'false'}"
	for _, c := range []struct{ own, list, want string }{
		{"~", "extraArgs", "[" + profiling + ", {name: v, value: '1'}]"},
		{"{extraArgs: [{name: v, value: '2'}]}", "extraArgs", "[" + profiling + ", {name: v, value: '2'}]"},
		{"{extraArgs: [{name: v}, {name: v}]}", "extraArgs", "[" + profiling + ", {name: v}, {name: v}]"},
		{"{extraVolumes: [{name: own}]}", "extraVolumes", "[{name: audit}, {name: own}]"},
		{"{extraVolumes: [{name: audit, readOnly: true}]}", "extraVolumes", "[{name: audit, readOnly: true}]"},
		{"{certSANs: [b, a]}", "certSANs", "[a, b]"},
	} {
		assert.JSONEq(t, parse(c.want).JSON(), MergeComponent(flags, volumes, names, parse(c.own)).Field(c.list).JSON(), c.own)
	}
}
