package manifest

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube/kubetest"
)

func TestImagesOfPodSpecs(t *testing.T) {
	require.Equal(t, []string{"data:1", "init", "web:2"}, Images(kubetest.Object(t, `spec: {image: not-in-a-pod, groups: [{template: {spec: {
  initContainers: [{image: init}], containers: [{image: "web:2"}, {image: "web:2"}, {name: none}],
  volumes: [{image: {reference: "data:1"}}]}}}]}`)))
}

func TestPatches(t *testing.T) {
	deployment := kubetest.Object(t, "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, "+
		"spec: {template: {spec: {containers: [{name: a, image: a}, {name: b, image: b}]}}}}")
	mirror := func(image string) (string, error) { return "mirror/" + image, nil }
	for text, want := range map[string][]string{
		"spec: {template: {spec: {containers: [{name: b, image: c}]}}}": {"a", "mirror/c"},
		"[{op: remove, path: /spec/template/spec/containers/0}]":        {"b"},
	} {
		patched, err := Patch{Text: text}.Apply(deployment, mirror)
		require.NoError(t, err)
		require.Equal(t, want, Images(patched))
	}
	_, err := Patch{Text: "[{op: remove, path: /nothing}]"}.Apply(deployment, mirror)
	require.ErrorContains(t, err, "does not apply to Deployment web")
	require.True(t, Patch{Group: "apps", Name: "web"}.Matches(deployment))
	require.False(t, Patch{Kind: "DaemonSet", Name: "web"}.Matches(deployment))
}
