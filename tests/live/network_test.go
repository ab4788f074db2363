//go:build live

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// bareNetworkCluster has two hosts without the lab's own pod network, and the variables that choose this one.
func bareNetworkCluster(t *testing.T, plugin, variables string) *cluster {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	c.SetVariables(networkVariables(t, plugin) + variables)
	c.dropLabNetwork()
	return c
}

// networkVariables take the chart and its version from RUNNER_NETWORK_CHARTS, if that is set.
func networkVariables(t *testing.T, plugin string) string {
	variables := "kube_network_plugin: " + plugin + "\n"
	charts := os.Getenv("RUNNER_NETWORK_CHARTS")
	if charts == "" {
		return variables
	}
	chart := filepath.Join(charts, plugin)
	description, err := os.ReadFile(filepath.Join(chart, "Chart.yaml"))
	require.NoError(t, err)
	version := regexp.MustCompile(`(?m)^version: .*`).Find(description)
	return variables + fmt.Sprintf("%s_chart: %s\n%s_%s\n", plugin, chart, plugin, version)
}

func (c *cluster) dropLabNetwork() {
	for _, node := range c.nodes {
		c.On(node, "rm /etc/lab/lab.conflist")
	}
}

// TestFlannel makes a cluster whose pod network comes from the inventory alone, and resets it.
func TestFlannel(t *testing.T) {
	c := bareNetworkCluster(t, "flannel", "")
	c.loadImages(c.images()...)
	c.create()
	c.requirePodsReachEachOther()
	require.Contains(t, c.On(c.nodes[1], "ip route"), "dev flannel.1")
	c.requireConverged()
	c.reset()
}

func (c *cluster) webPod(node, field string) string {
	return c.Kubectl("get", "pods", "-l", "app=web", "--field-selector", "spec.nodeName="+node, "-o", "jsonpath={.items[0]"+field+"}")
}

// requirePodsReachEachOther has the pod of each of two nodes call the other by its address, and by the Service's name.
func (c *cluster) requirePodsReachEachOther() {
	c.startWebServers()
	for from, to := range map[string]string{"node1": "node2", "node2": "node1"} {
		caller := c.webPod(from, ".metadata.name")
		for _, host := range []string{c.webPod(to, ".status.podIP"), "web.default.svc.cluster.local."} {
			c.Await("^"+to+"$", "exec", caller, "--", "timeout", "5", "wget", "-qO-", "http://"+host)
		}
	}
}

func (c *cluster) reset() {
	c.Run("-e", "confirm=true", "builtin:reset.hcl")
	for _, node := range c.nodes {
		left := c.On(node, `iptables-save; ip6tables-save; iptables-legacy-save; ip address; ip route
ls /etc/cni/net.d /var/lib/etcd /etc/kubernetes/manifests || true`)
		require.NotRegexp(c.T, "KUBE-|CNI-|cni0|FLANNEL|flannel|cali|blackhole|nodelocaldns|conflist|member|ya?ml", left)
	}
}
