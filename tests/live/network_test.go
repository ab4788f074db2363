//go:build live

package live

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const kubespraySettings = `
kube_encrypt_secret_data: true
kubernetes_audit: true
auto_renew_certificates: true
node_labels: {example.com/rack: "{{ inventory_hostname }}-rack"}
`

// TestFlannel makes a cluster whose pod network comes from the inventory alone, and resets it.
func TestFlannel(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	variables := "kube_network_plugin: flannel\n"
	if charts := os.Getenv("RUNNER_NETWORK_CHARTS"); charts != "" {
		variables += "flannel_chart: " + filepath.Join(charts, "flannel") + "\n"
	}
	c.SetVariables(variables)
	for _, node := range c.nodes {
		c.On(node, "rm /etc/lab/lab.conflist")
	}
	c.loadImages(c.images()...)
	c.create()
	c.requirePodsReachEachOther()
	require.Contains(t, c.On(c.nodes[1], "ip route"), "dev flannel.1")
	c.requireConverged()
	c.reset()
}

// TestSettings sees each of Kubespray's settings at work.
func TestSettings(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	controlPlane := c.nodes[0]
	c.SetVariables(kubespraySettings)
	c.create()
	require.Equal(t, "node/node2", c.Kubectl("get", "nodes", "-l", "example.com/rack=node2-rack", "-o", "name"))

	c.Kubectl("create", "secret", "generic", "sealed", "--from-literal=key=secret-canary")
	c.Kubectl("create", "configmap", "open", "--from-literal=key=open-canary")
	require.Equal(t, "open-canary", c.On(controlPlane, "grep -rhao -e secret-canary -e open-canary /var/lib/etcd | sort -u"))
	c.AwaitOn(controlPlane, `"name":"sealed"`, "grep -rh sealed /var/log/kubernetes/audit")
	require.Equal(t, "active", c.On(controlPlane, "systemctl is-active k8s-certs-renew.timer"))
	c.requireConverged()
	c.reset()
}

// TestNodeLocalDNS needs a kernel with dummy interfaces.
func TestNodeLocalDNS(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	c.SetVariables("enable_nodelocaldns: true\n")
	c.loadImages(c.images()...)
	c.create()
	c.requirePodsReachEachOther()
	require.Contains(t, c.Kubectl("exec", "daemonset/web", "--", "cat", "/etc/resolv.conf"), "nameserver 169.254.25.10")
	c.requireConverged()
	c.reset()
}

// requirePodsReachEachOther has the pod of each of two nodes call the other by its address, and by the Service's name.
func (c *cluster) requirePodsReachEachOther() {
	c.startWebServers()
	pod := func(node, field string) string {
		return c.Kubectl("get", "pods", "-l", "app=web", "--field-selector", "spec.nodeName="+node, "-o", "jsonpath={.items[0]"+field+"}")
	}
	for from, to := range map[string]string{"node1": "node2", "node2": "node1"} {
		caller := pod(from, ".metadata.name")
		for _, host := range []string{pod(to, ".status.podIP"), "web.default.svc.cluster.local."} {
			c.Await("^"+to+"$", "exec", caller, "--", "timeout", "5", "wget", "-qO-", "http://"+host)
		}
	}
}

func (c *cluster) reset() {
	c.Run("-e", "confirm=true", "builtin:reset.hcl")
	for _, node := range c.nodes {
		left := c.On(node, "iptables-save; ip6tables-save; ip address; ls /etc/cni/net.d /var/lib/etcd /etc/kubernetes/manifests || true")
		require.NotRegexp(c.T, "KUBE-|CNI-|cni0|FLANNEL|flannel|nodelocaldns|conflist|member|ya?ml", left)
	}
}
