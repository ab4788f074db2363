package labtest

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/runner/runner/tests/lab"
)

func Documents(t require.TestingT, text string) (objects []map[string]any) {
	for document := range strings.SplitSeq("\n"+text, "\n---\n") {
		var object map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func Dig(data any, path ...string) any {
	for _, key := range path {
		fields, _ := data.(map[string]any)
		data = fields[key]
	}
	return data
}

func EveryField(data any, visit func(key string, v any)) {
	items, _ := data.([]any)
	fields, _ := data.(map[string]any)
	for key, inner := range fields {
		visit(key, inner)
		items = append(items, inner)
	}
	for _, inner := range items {
		EveryField(inner, visit)
	}
}

func Certificate(t *testing.T, text string) *x509.Certificate {
	block, _ := pem.Decode([]byte(text))
	require.NotNil(t, block)
	parsed, err := x509.ParseCertificate(block.Bytes)
	require.NoError(t, err)
	return parsed
}

// OutsideData returns a path in the test data that lies beside some checkouts. Tests that call it have the build tag testdata.
func OutsideData(t *testing.T, name string) string {
	found := filepath.Join(lab.Root(), "..", "shared", name)
	_, err := os.Stat(found)
	require.NoError(t, err)
	return found
}
