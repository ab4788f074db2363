//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const virtualAddress = "192.0.2.101"

const kubeVIP = `
kube_vip_enabled: true
kube_vip_address: ` + virtualAddress + `
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true
`

// TestKubeVIP makes a cluster behind kube-vip's address, and sees that address outlive its first host.
func TestKubeVIP(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2, 3)
	c.SetHosts(c.nodes, c.nodes)
	c.SetVariables(kubeVIP)
	c.loadImages(c.images()...)
	c.create()
	require.Contains(t, c.On(c.nodes[1], "grep server: /etc/kubernetes/admin.conf"), virtualAddress)
	c.requireConverged()

	c.Kubectl("config", "set-cluster", "cluster.local", "--server=https://"+virtualAddress+":6443")
	holder := c.Await(`^node\d$`, "-n", "kube-system", "get", "lease/plndr-cp-lock", "-o", "jsonpath={.spec.holderIdentity}")
	for _, node := range c.nodes {
		if node.Name == holder {
			require.Contains(t, c.On(node, "ip address"), virtualAddress)
			require.NoError(t, node.PullPlug())
		}
	}
	successor := c.Await(`^node\d$`, "-n", "kube-system", "get", "lease/plndr-cp-lock", "-o", "jsonpath={.spec.holderIdentity}",
		"--request-timeout=3s")
	require.NotEqual(t, holder, successor)
}

// TestMoveToKubeVIP gives a running cluster kube-vip's address, and then replaces its only control-plane host.
func TestMoveToKubeVIP(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	first, second := c.nodes[:1], c.nodes[1:]
	c.SetHosts(first, first)
	c.create()

	c.SetVariables(kubeVIP)
	c.loadImages(c.images()...)
	c.apply()
	c.Run("builtin:move-endpoint.hcl")
	c.RequireUnchanged("builtin:move-endpoint.hcl")
	c.SetHosts(c.nodes, c.nodes)
	c.apply()
	c.requireConverged()

	c.Run("-e", "node=node1 confirm=true", "builtin:remove-node.hcl")
	require.NotContains(t, c.On(first[0], "ip address"), virtualAddress)
	require.Contains(t, c.On(second[0], "ip address"), virtualAddress)
	c.SetHosts(second, second)
	c.requireConverged()
}
