package cli

import (
	"debug/elf"
	"maps"
	"os"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestInstalledBinariesWorkFromAnEmptyFolder(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	builder := &labtest.Project{T: t, Dir: lab.Root(), Env: append(os.Environ(), "GOBIN="+p.Path("installed"), "CGO_ENABLED=0")}
	builder.Must("go", "install", "./cmd/runner")
	// Without -trimpath, the packages that are compiled already serve.
	platform := runtime.GOOS + "-" + runtime.GOARCH
	builder.Must("make", "binaries", "RELEASE_GO=local", "PLATFORMS="+platform, "DIST="+p.Path("dist"), "VERSION=v1.2.3")
	released := p.Path("dist/runner-" + platform)
	require.Contains(t, p.Must("sh", "-c", "cd dist && sha256sum -c SHA256SUMS"), platform+": OK")
	require.Contains(t, p.Must(released, "version"), "runner v1.2.3 ")
	file, err := elf.Open(released)
	require.NoError(t, err)
	defer file.Close()
	require.Nil(t, file.Section(".interp"), "it is not static")

	vars := labtest.EveryAddOn(p, "text")
	maps.Copy(vars, map[string]any{
		"kube_wait_ready": false, "metallb_webhook_failure_policy": "Ignore",
		"kosmos_control_kubeconfig": "cluster/kubeconfig", "kosmos_clusters": nil,
	})
	p.WriteJSON("group_vars/all.json", vars)
	p.Write("hosts", "[kube_control_plane]\nh ansible_connection=local ip=192.0.2.1\n[kube_node]\nw ip=192.0.2.2\n")
	empty := &labtest.Project{T: t, Dir: t.TempDir(), Env: nil}
	for _, binary := range []string{released, p.Path("installed/runner")} {
		cluster := p.Cluster(t, "cluster")
		run := func(args ...string) string { return empty.Must(binary, append(args, "-i", p.Path("hosts"))...) }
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
	require.Empty(t, empty.Tree("."))
}
