package kube_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/kubetest"
	"github.com/runner/runner/internal/secret"
)

func TestASecretsDiffSaysOnlyWhichKeysChange(t *testing.T) {
	object := func(data string) *kube.Object {
		return kubetest.Object(t, "{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {"+data+"}}")
	}
	change := &kube.Change{Action: kube.Configured, Live: object("same: c2FtZQ==, other: Zmlyc3Q="),
		After: object("same: c2FtZQ==, other: c2Vjb25k")}
	before, after := change.Diff(&secret.Set{})
	require.Contains(t, before, "other: '******** (old)'\n  same: '********'\n")
	require.Contains(t, after, "other: '******** (new)'\n  same: '********'\n")
}
