package cli

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestContainer(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "inventory")
	store := lab.ImageStore(p.Path("images"))
	buildah := func(args ...string) string {
		out, err := store.Buildah(args...)
		require.NoError(t, err)
		return out
	}
	require.NoError(t, store.BuildRunner("runner"))
	defer buildah("rmi", "--all", "--force")
	require.Equal(t, "[/runner]", buildah("inspect", "--type", "image", "--format", "{{.OCIv1.Config.Entrypoint}}", "runner"))

	container := buildah("from", "--pull-never", "runner")
	run := func(more ...string) string {
		p.Must("chmod", "-R", "a+rX", "inventory")
		return buildah(append([]string{
			"run", "--user", "1234", "-v", p.Path("inventory") + ":/inventory:ro", container, "--", "/runner",
			"-i", "/inventory", "cluster.hcl",
		}, more...)...)
	}
	p.Write("inventory/kubeconfig", p.Read("cluster/kubeconfig"))
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "created IPAddressPool")
	versions := p.ResourceVersions()
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "changed=0")

	server := p.Fleet(t, 1, nil)
	p.Write("sshd/home/.kube/config", p.Read("cluster/kubeconfig"))
	p.Write("inventory/key", p.Read("sshd/key"))
	p.Write("inventory/known_hosts", p.Read("sshd/known_hosts"))
	require.Contains(t,
		run("-e", fmt.Sprintf("ansible_connection=ssh ansible_host=127.0.0.2 ansible_port=%d", server.Port), "-u", server.User,
			"--private-key", "/inventory/key", "--known-hosts", "/inventory/known_hosts"), "changed=0")
	require.Equal(t, versions, p.ResourceVersions())
}
