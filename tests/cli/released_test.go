package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// testdata/version1 is a project on which the first release was run and made to fail: its vault file, the handler that it
// left due, and in objects.json what it left in the cluster.
func TestStateOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	require.NoError(t, os.CopyFS(p.Dir, os.DirFS("testdata/version1")))
	p.Env = append(p.Env, "KUBECONFIG="+p.Cluster(t, "cluster").Kubeconfig)
	p.Must("kubectl", "create", "-f", "objects.json")
	// Creating an object makes kubectl the owner of its fields, so they are given back.
	for _, o := range labtest.Dig(labtest.Documents(t, p.Read("objects.json"))[0], "items").([]any) {
		p.WriteJSON("object.json", o)
		p.WriteJSON("owners.json", map[string]any{"metadata": map[string]any{"managedFields": labtest.Dig(o, "metadata", "managedFields")}})
		p.Must("kubectl", "patch", "-f", "object.json", "--type=merge", "--patch-file=owners.json")
	}
	args := []string{"-i", "inventory", "--vault-password-file", "password", "site.hcl"}

	require.Subset(t, p.Run(args...).Statuses(), []string{"localhost Apply: ok", "localhost Reload: changed"})
	require.Equal(t, "from-the-vault", p.Read("reloaded"))
	require.Empty(t, p.Tree("state/handlers"))
	require.Zero(t, p.Run(args...).Changed)

	// The record knows its objects, and the objects their fields.
	p.Run(append(args, "--prune", "-e", `{"names": ["one"], "settings": {"a": "1"}}`)...)
	require.Empty(t, p.Must("kubectl", "get", "serviceaccount", "two", "--ignore-not-found"))
	require.Equal(t, "a=1 b=", p.Must("kubectl", "get", "serviceaccount", "one", "-o", "jsonpath=a={.metadata.labels.a} b={.metadata.labels.b}"))
}
