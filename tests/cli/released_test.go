package tests

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// testdata/version1 is a project on which the first release was run and made to fail: its vault file, the handler that it
// left due, and in objects.json what it left in the cluster.
func TestStateOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, os.CopyFS(p.dir, os.DirFS("testdata/version1")))
	p.env = append(p.env, "KUBECONFIG="+p.cluster(t, "cluster").Kubeconfig)
	p.must("kubectl", "create", "-f", "objects.json")
	// Creating an object makes kubectl the owner of its fields, so they are given back.
	for _, o := range dig(documents(t, p.read("objects.json"))[0], "items").([]any) {
		p.writeJSON("object.json", o)
		p.writeJSON("owners.json", map[string]any{"metadata": map[string]any{"managedFields": dig(o, "metadata", "managedFields")}})
		p.must("kubectl", "patch", "-f", "object.json", "--type=merge", "--patch-file=owners.json")
	}
	args := []string{"-i", "inventory", "--vault-password-file", "password", "site.hcl"}

	require.Subset(t, p.run(args...).statuses(), []string{"localhost Apply: ok", "localhost Reload: changed"})
	require.Equal(t, "from-the-vault", p.read("reloaded"))
	require.Empty(t, p.tree("state/handlers"))
	require.Zero(t, p.run(args...).changed)

	// The record knows its objects, and the objects their fields.
	p.run(append(args, "--prune", "-e", `{"names": ["one"], "settings": {"a": "1"}}`)...)
	require.Empty(t, p.must("kubectl", "get", "serviceaccount", "two", "--ignore-not-found"))
	require.Equal(t, "a=1 b=", p.must("kubectl", "get", "serviceaccount", "one", "-o", "jsonpath=a={.metadata.labels.a} b={.metadata.labels.b}"))
}
