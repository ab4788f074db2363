//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const kubespraySettings = `
kube_encrypt_secret_data: true
kubernetes_audit: true
enable_nodelocaldns: true
auto_renew_certificates: true
node_labels: {example.com/rack: "{{ inventory_hostname }}-rack"}
`

// TestSettings sees each of Kubespray's settings at work.
func TestSettings(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	controlPlane := c.nodes[0]
	c.SetVariables(kubespraySettings)
	c.loadImages(c.images()...)
	c.standInForDummyInterface("nodelocaldns")
	c.create()
	require.Equal(t, "node/node2", c.Kubectl("get", "nodes", "-l", "example.com/rack=node2-rack", "-o", "name"))

	c.Kubectl("create", "secret", "generic", "sealed", "--from-literal=key=secret-canary")
	c.Kubectl("create", "configmap", "open", "--from-literal=key=open-canary")
	require.Equal(t, "open-canary", c.On(controlPlane, "grep -rhao -e secret-canary -e open-canary /var/lib/etcd | sort -u"))
	c.AwaitOn(controlPlane, `"name":"sealed"`, "grep -rh sealed /var/log/kubernetes/audit")
	require.Equal(t, "active", c.On(controlPlane, "systemctl is-active k8s-certs-renew.timer"))

	t.Log("Pods find a Service through their node's DNS cache")
	c.requirePodsReachEachOther()
	require.Contains(t, c.Kubectl("exec", "daemonset/web", "--", "cat", "/etc/resolv.conf"), "nameserver 169.254.25.10")
	c.requireConverged()
	c.reset()
}

// standInForDummyInterface makes an empty bridge of that name, where the kernel has no dummy interfaces.
func (c *cluster) standInForDummyInterface(name string) {
	for _, node := range c.nodes {
		_, err := node.Run("ip link add probe type dummy; ip link delete probe")
		if err != nil {
			c.T.Logf("A bridge stands in for the interface %s, since the kernel makes no dummy: %v", name, err)
			c.On(node, "ip link add "+name+" type bridge")
		}
	}
}
