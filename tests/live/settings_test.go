//go:build live

package live

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// The guests' first interfaces have one and the same address, so flannel is told to take the other.
const kubespraySettings = `
kube_network_plugin: flannel
flannel_interface_regexp: '192\\.0\\.2\\.\\d+'
enable_nodelocaldns: true
loadbalancer_apiserver_localhost: true
kube_encrypt_secret_data: true
kubernetes_audit: true
auto_renew_certificates: true
node_labels: {example.com/rack: "{{ inventory_hostname }}-rack"}
`

// TestSettings makes a cluster of two nodes whose network comes from the inventory alone, sees each setting at work, and resets it.
func TestSettings(t *testing.T) {
	size := lab.Size{CPUs: 1, MemoryMiB: 3072}
	c := startGuests(t, filepath.Join(labDir, "settings"), size, size)
	c.hosts("node1", c.node, c.neighbor)
	settings := kubespraySettings
	if charts := os.Getenv("RUNNER_NETWORK_CHARTS"); charts != "" {
		settings += "flannel_chart: " + filepath.Join(charts, "flannel") + "\n"
	}
	c.set(settings)
	for _, guest := range []*lab.Guest{c.node, c.neighbor} {
		c.on(guest, lab.PrepareHost)
		c.loadImagesInto(guest, c.images()...)
	}
	c.apply()
	c.logIn(c.node)
	c.requireNodes("node1 v1.34.3 True\nnode2 v1.34.3 True")
	c.requirePodsReachEachOther()
	require.Contains(t, c.on(c.neighbor, "ip route"), "dev flannel.1")
	require.Contains(t, c.kubectl("exec", "deployment/web", "--", "busybox", "cat", "/etc/resolv.conf"), "nameserver 169.254.25.10")
	require.Contains(t, c.on(c.neighbor, "grep server: /etc/kubernetes/kubelet.conf"), "https://127.0.0.1:6443")
	require.Equal(t, "node/node2", c.kubectl("get", "nodes", "-l", "example.com/rack=node2-rack", "-o", "name"))

	c.kubectl("create", "secret", "generic", "sealed", "--from-literal=key=secret-canary")
	c.kubectl("create", "configmap", "open", "--from-literal=key=open-canary")
	require.Equal(t, "open-canary", c.on(c.node, "grep -rhao -e secret-canary -e open-canary /var/lib/etcd | sort -u"))
	c.eventually(`"name":"sealed"`, func() (string, error) { return c.node.Run("grep -rh sealed /var/log/kubernetes/audit", nil) })
	require.Equal(t, "active", c.on(c.node, "systemctl is-active k8s-certs-renew.timer"))
	c.requireConverged()

	c.run("-e", "confirm=true", "builtin:reset.hcl")
	c.requireClean(c.node)
	c.requireClean(c.neighbor)
}
