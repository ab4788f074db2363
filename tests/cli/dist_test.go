package tests

import (
	"debug/elf"
	"maps"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func TestInstalledBinariesWorkFromAnEmptyFolder(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	builder := &project{t, lab.Root(), append(os.Environ(), "GOBIN="+p.path("installed"), "CGO_ENABLED=0")}
	builder.must("go", "install", "./cmd/runner")
	// Without -trimpath, the packages that are compiled already serve.
	platform := runtime.GOOS + "-" + runtime.GOARCH
	builder.must("make", "binaries", "RELEASE_GO=local", "PLATFORMS="+platform, "DIST="+p.path("dist"), "VERSION=v1.2.3", "DISTFLAGS=")
	released := p.path("dist/runner-" + platform)
	require.Contains(t, p.must("sh", "-c", "cd dist && sha256sum -c SHA256SUMS"), platform+": OK")
	require.Contains(t, p.must(released, "version"), "runner v1.2.3 ")
	file, err := elf.Open(released)
	require.NoError(t, err)
	defer file.Close()
	require.Nil(t, file.Section(".interp"), "it is not static")

	vars := everyAddOn(p, "text")
	maps.Copy(vars, map[string]any{
		"kube_wait_ready": false, "metallb_webhook_failure_policy": "Ignore",
		"kosmos_control_kubeconfig": "cluster/kubeconfig", "kosmos_clusters": nil,
	})
	p.writeJSON("group_vars/all.json", vars)
	p.write("hosts", "[kube_control_plane]\nh ansible_connection=local ip=192.0.2.1\n[kube_node]\nw ip=192.0.2.2\n")
	empty := &project{t, t.TempDir(), nil}
	for _, binary := range []string{released, p.path("installed/runner")} {
		cluster := p.cluster(t, "cluster")
		run := func(args ...string) string { return empty.must(binary, append(args, "-i", p.path("hosts"))...) }
		first := run("builtin:cluster.hcl", "--kubeconfig", cluster.Kubeconfig)
		for _, kind := range []string{"BGPPeer", "APIService", "RemoteShuffleService", "RayCluster", "Cluster"} {
			require.Contains(t, first, "created "+kind+" ")
		}
		run("builtin:cluster.hcl", "--kubeconfig", cluster.Kubeconfig, "--detailed-exitcode")

		// The walk reads and renders all of the roles that would make a node of this machine.
		images := run("images", "builtin:cluster.hcl", "-e",
			"kube_bootstrap=true kube_vip_enabled=true kube_vip_address=192.0.2.9 kube_vip_arp_enabled=true kube_vip_controlplane_enabled=true")
		require.Regexp(t, "(?s)kube-vip.*kube-apiserver", images)
		run("validate", "builtin:remove-node.hcl", "-e", "confirm=true node=w")
		run("validate", "builtin:reset.hcl", "-e", "confirm=true")
		require.Contains(t, run("exec", "h", "echo hello"), "hello")
	}
	require.Empty(t, empty.tree("."))
}
