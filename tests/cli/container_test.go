package tests

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func TestContainer(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "inventory")
	store := lab.ImageStore(p.path("images"))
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
		p.must("chmod", "-R", "a+rX", "inventory")
		return buildah(append([]string{
			"run", "--user", "1234", "-v", p.path("inventory") + ":/inventory:ro", container, "--", "/runner",
			"-i", "/inventory", "cluster.hcl",
		}, more...)...)
	}
	p.write("inventory/kubeconfig", p.read("cluster/kubeconfig"))
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "created IPAddressPool")
	versions := p.resourceVersions()
	require.Contains(t, run("-e", "kubeconfig=kubeconfig"), "changed=0")

	server := p.fleet(t, 1, nil)
	p.write("sshd/home/.kube/config", p.read("cluster/kubeconfig"))
	p.write("inventory/key", p.read("sshd/key"))
	p.write("inventory/known_hosts", p.read("sshd/known_hosts"))
	require.Contains(t,
		run("-e", fmt.Sprintf("ansible_connection=ssh ansible_host=127.0.0.2 ansible_port=%d", server.Port), "-u", server.User,
			"--private-key", "/inventory/key", "--known-hosts", "/inventory/known_hosts"), "changed=0")
	require.Equal(t, versions, p.resourceVersions())
}
