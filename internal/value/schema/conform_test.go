package schema

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func TestConform(t *testing.T) {
	peer := Type{Kind: ObjectKind, Attributes: map[string]Attribute{
		"address": {Type: String()}, "port": {Type: Number(), Optional: true, Default: value.Int(179)}, "multihop": {Type: Bool(), Optional: true},
	}}
	for _, c := range []struct {
		to         Type
		yaml, want string
	}{
		{Bool(), `"False"`, "false"},
		{String(), "1.0", `"1.0"`},
		{Number(), `"4200000000"`, "4200000000"},
		{ListOf(String()), "{}", "[]"},
		{MapOf(Any()), "{a: [1, x]}", `{"a":[1,"x"]}`},
		{peer, "~", "null"},
		{MapOf(peer), "a: {address: 1}", `{"a":{"address":"1","multihop":null,"port":179}}`},
		{Bool(), "maybe", `f:1: Wrong type for x. It must be true or false, not "maybe".`},
		{ListOf(String()), "- a\n-\n", "f:2: x.1 has no value. Give it one, or remove it."},
		{MapOf(peer), "a:\n  address: b\n  prot: 1", `f:3: Unknown key "prot" in x.a. Did you mean "port"?`},
		{MapOf(peer), "\na:\n", `f:2: x.a lacks the key "address". It is required.`},
		{Type{Kind: TupleKind, Elements: []Type{Any()}}, "[1, 2]", "f:1: Wrong length for x. It must have 1 items."},
	} {
		node, problems := value.ParseYAML("f", []byte(c.yaml))
		require.NoError(t, problems.Err())
		v, err := c.to.Conform(node.Raw(), "x", source.Position{})
		if err != nil {
			assert.ErrorIs(t, err, ErrType)
			assert.EqualError(t, err, c.want)
		} else {
			assert.Equal(t, c.want, v.JSON())
		}
	}
}

func TestConformKeepsASecretOne(t *testing.T) {
	pin, err := Number().Conform(value.String("1234").MarkSecret(), "pin", source.Position{})
	assert.True(t, err == nil && pin.HasSecret())
	_, err = Number().Conform(value.String("hunter2").MarkSecret(), "pin", source.Position{})
	assert.EqualError(t, err, `Wrong type for pin. It must be a number, not "********".`)
}
