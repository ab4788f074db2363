package kubeadm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestHolds(t *testing.T) {
	for storedAndWanted, want := range map[string]bool{
		"[{a: 1, dataDir: /var}, {a: 1}]":               true,
		"[{a: 1}, {a: 2}]":                              false,
		"[{}, {a: {b: 1}}]":                             false,
		"[~, {port: 0, ro: false, name: '', list: []}]": true,
		"[{ro: true}, {ro: false}]":                     false,
		"[{wait: 2m0s}, {wait: 120s}]":                  true,
		"[{wait: 0s}, {wait: 10m}]":                     false,
		"[[{name: a, more: 1}], [{name: a}]]":           true,
		"[[a, b], [a]]":                                 false,
		"[[a, b], [b, a]]":                              false,
	} {
		node, problems := value.ParseYAML("f", []byte(storedAndWanted))
		require.Empty(t, problems)
		pair := node.Raw().Items()
		assert.Equal(t, want, Holds(pair[0], pair[1]), storedAndWanted)
	}
}
