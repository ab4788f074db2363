package chart

import (
	"fmt"
	"strings"
	"testing"

	releaseutil "helm.sh/helm/v4/pkg/release/v1/util"
	"pgregory.net/rapid"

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

func TestDocumentsAreDividedAsByHelm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"---", "-", "\n", "\r\n", " ", "\t", "a: b"})).Draw(t, "parts"), "")
		var want []document
		parts := releaseutil.SplitManifests(text)
		for i := range len(parts) {
			want = append(want, document{"f", strings.TrimSuffix(parts[fmt.Sprint("manifest-", i)], "\n") + "\n"})
		}
		assert.Equal(t, want, documentsOf("f", text))
	})
}
