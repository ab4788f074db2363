package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextAtTheEndOfATemplateEndsAsInHelm(t *testing.T) {
	for block, want := range map[string]string{"|\n    a": "a\n", "|\n    a\n": "a\n", "|-\n    a": "a", "|+\n    a\n": "a\n"} {
		objects := ObjectsOf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata:\n  text: "+block, "default")
		require.Len(t, objects, 1)
		assert.Equal(t, map[string]any{"text": want}, objects[0].Object["data"], block)
	}
}
