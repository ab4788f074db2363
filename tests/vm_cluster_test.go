//go:build vm

package tests

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

const vmCluster = `
kube_bootstrap: true
kube_cni_bin_dir: /usr/lib/cni
kube_cni_manifest: files/cni.yaml
kubeadm_init_phases_skip: [addon/coredns, addon/kube-proxy]
metrics_server_enabled: true
kube_wait_ready: false
kubeadm_config:
  InitConfiguration: &node
    nodeRegistration: {imagePullPolicy: Never}
    timeouts: {controlPlaneComponentHealthCheck: 15m, kubernetesAPICall: 5m, kubeletHealthCheck: 10m}   # software emulation is slow
  JoinConfiguration: *node
  ClusterConfiguration:
    controllerManager: &alone {extraArgs: [{name: leader-elect, value: "false"}]}
    scheduler: *alone
# conda-forge's etcd is too old for the probes that kubeadm writes, and an emulated API server too slow for its own.
kubeadm_patches:
  - {target: kube-apiserver, type: json, patch: [{op: remove, path: /spec/containers/0/livenessProbe}]}
  - target: etcd
    patch:
      spec:
        containers:
          - {name: etcd, livenessProbe: &probe {httpGet: {path: /health}}, readinessProbe: *probe, startupProbe: *probe}
`

func TestVMClusterLifeCycle(t *testing.T) {
	p := newProject(t)
	ports := bootVMs(t, p, 2)
	for _, name := range []string{"kubeadm", "kubelet", "kubectl"} {
		program, err := lab.Tool(name)
		require.NoError(t, errors.Join(err, os.MkdirAll(p.path("bin"), 0o755), os.Symlink(program, p.path("bin/"+name))))
	}
	p.write("inventory/group_vars/all/cluster.yml", fmt.Sprintf("%skube_binaries_dir: %s\nkube_version: %s\netcd_image_tag: %s-0\n",
		vmCluster, p.path("bin"), p.must("kubeadm", "version", "-o", "short"), strings.Fields(p.must("etcd", "--version"))[2]))
	p.write("inventory/files/cni.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cni, namespace: kube-system}\n")
	p.write("cluster.hcl", p.must("cat", lab.Root()+"/examples/hooks/cluster.hcl"))
	one := fmt.Sprintf("[kube_control_plane]\nnode1:%d ip=192.0.2.1\n", ports[0])
	both := one + fmt.Sprintf("[kube_node]\nnode2:%d ip=192.0.2.2\n", ports[1])
	p.write("inventory/hosts", both)
	p.on("all", `for image in /opt/images/*; do ctr -n k8s.io images import $image; done; mkdir -p /etc/cni/net.d
		echo '{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "ipam": {"type": "host-local", "subnet": "10.233.64.0/24"}}]}' >/etc/cni/net.d/lab.conflist`)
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
