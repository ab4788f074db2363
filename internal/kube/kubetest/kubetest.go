// Package kubetest has what the tests of the Kubernetes packages share.
package kubetest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
)

// Object reads one object from YAML.
func Object(t *testing.T, text string) *kube.Object {
	t.Helper()
	data, err := kube.Decode([]byte(text))
	require.NoError(t, err)
	require.NotNil(t, kube.MapAt(data))
	return &kube.Object{Object: kube.MapAt(data)}
}
