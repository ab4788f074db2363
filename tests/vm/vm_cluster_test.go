//go:build vm

package tests

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

const vmCluster = `
kube_cni_manifest: files/cni.yaml
kubeadm_init_phases_skip: [addon/coredns, addon/kube-proxy]
metrics_server_enabled: true
kube_wait_ready: false
`

func TestVMClusterLifeCycle(t *testing.T) {
	p := newProject(t)
	ports := bootVMs(t, p, 2)
	settings, err := lab.GuestCluster(p.path("bin"))
	require.NoError(t, err)
	p.write("inventory/group_vars/all/cluster.yml", settings+vmCluster)
	p.write("inventory/files/cni.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cni, namespace: kube-system}\n")
	p.write("cluster.hcl", p.must("cat", lab.Root()+"/examples/hooks/cluster.hcl"))
	one := fmt.Sprintf("[kube_control_plane]\nnode1:%d ip=192.0.2.1\n", ports[0])
	both := one + fmt.Sprintf("[kube_node]\nnode2:%d ip=192.0.2.2\n", ports[1])
	p.write("inventory/hosts", both)
	p.on("all", lab.PrepareNode)
	kubectl := func(args string) string {
		return p.on("node1", "kubectl --kubeconfig /etc/kubernetes/admin.conf "+args)
	}

	p.write("inventory/hosts", one)
	p.run("-i", "inventory", "cluster.hcl")
	kubectl("-n kube-system get configmap/cni deploy/metrics-server")
	p.write("inventory/hosts", both)
	require.NotRegexp(t, `\b[a-z0-9]{6}\.[a-z0-9]{16}\b`, p.run("-i", "inventory", "cluster.hcl", "--diff").output)
	kubectl("wait --for=condition=Ready node/node1 node/node2 --timeout=180s")
	require.Equal(t, "pre_init\npre_guest\npost_install", p.on("node1", "cat /var/log/cluster-hooks.log"))
	require.Equal(t, "pre_join\npost_join", p.on("node2", "cat /var/log/cluster-hooks.log"))
	require.Zero(t, p.run("-i", "inventory", "cluster.hcl").changed)

	// A user who cannot read admin.conf reaches the cluster through sudo.
	p.on("node1", "useradd -m bob; cp -r ~/.ssh ~bob; chown -R bob ~bob; echo 'bob ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/bob")
	require.Contains(t, p.run("-i", "inventory", "cluster.hcl", "-t", "metrics-server", "-e", "ansible_user=bob").output,
		"admin.conf on node1")

	p.run("-i", "inventory", "builtin:remove-node.hcl", "-e", "node=node2 confirm=true")
	require.Equal(t, "node/node1", kubectl("get nodes -o name"))
	p.run("-i", "inventory", "builtin:reset.hcl", "-e", "confirm=true")
	p.on("node1", "[ ! -e /etc/kubernetes/admin.conf ]")
}
