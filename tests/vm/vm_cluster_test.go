//go:build vm

package vm

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

const vmCluster = `
kube_cni_manifest: files/cni.yaml
kubeadm_init_phases_skip: [addon/coredns, addon/kube-proxy]
metrics_server_enabled: true
kube_wait_ready: false
`

func TestVMClusterLifeCycle(t *testing.T) {
	p := labtest.NewProject(t)
	ports := bootVMs(t, p, 2)
	settings, err := lab.GuestCluster(p.Path("bin"))
	require.NoError(t, err)
	p.Write("inventory/group_vars/all/cluster.yml", settings+vmCluster)
	p.Write("inventory/files/cni.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cni, namespace: kube-system}\n")
	p.Write("cluster.hcl", p.Must("cat", lab.Root()+"/examples/hooks/cluster.hcl"))
	one := fmt.Sprintf("[kube_control_plane]\nnode1:%d ip=192.0.2.1\n", ports[0])
	both := one + fmt.Sprintf("[kube_node]\nnode2:%d ip=192.0.2.2\n", ports[1])
	p.Write("inventory/hosts", both)
	on(p, "all", lab.PrepareNode)
	kubectl := func(args string) string {
		return on(p, "node1", "kubectl --kubeconfig /etc/kubernetes/admin.conf "+args)
	}

	p.Write("inventory/hosts", one)
	p.Run("-i", "inventory", "cluster.hcl")
	kubectl("-n kube-system get configmap/cni deploy/metrics-server")
	p.Write("inventory/hosts", both)
	require.NotRegexp(t, `\b[a-z0-9]{6}\.[a-z0-9]{16}\b`, p.Run("-i", "inventory", "cluster.hcl", "--diff").Output)
	kubectl("wait --for=condition=Ready node/node1 node/node2 --timeout=180s")
	require.Equal(t, "pre_init\npre_guest\npost_install", on(p, "node1", "cat /var/log/cluster-hooks.log"))
	require.Equal(t, "pre_join\npost_join", on(p, "node2", "cat /var/log/cluster-hooks.log"))
	require.Zero(t, p.Run("-i", "inventory", "cluster.hcl").Changed)

	// A user who cannot read admin.conf reaches the cluster through sudo.
	on(p, "node1", "useradd -m bob; cp -r ~/.ssh ~bob; chown -R bob ~bob; echo 'bob ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/bob")
	require.Contains(t, p.Run("-i", "inventory", "cluster.hcl", "-t", "metrics-server", "-e", "ansible_user=bob").Output,
		"admin.conf on node1")

	p.Run("-i", "inventory", "builtin:remove-node.hcl", "-e", "node=node2 confirm=true")
	require.Equal(t, "node/node1", kubectl("get nodes -o name"))
	p.Run("-i", "inventory", "builtin:reset.hcl", "-e", "confirm=true")
	on(p, "node1", "[ ! -e /etc/kubernetes/admin.conf ]")
}
