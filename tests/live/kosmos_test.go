//go:build live

package live

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// The example is written for the ranges that kubeadm has by itself.
const kubeadmRanges = "kube_pods_subnet: 10.244.0.0/16\nkube_service_addresses: 10.96.0.0/12\n"

// startKosmosCluster has two nodes, since the operator's Deployments keep their pods apart and need a spare node to roll out.
func startKosmosCluster(site *labtest.Site, numbers ...int) *cluster {
	c := bareCluster(site, numbers...)
	c.SetVariables(kubeadmRanges + networkVariables(c.T, "flannel"))
	c.dropLabNetwork()
	c.loadImages(c.images()...)
	c.create()
	c.startWebServers()
	for _, name := range []string{"agent", "controller-manager", "elector"} {
		image := "ghcr.io/kosmos-io/clusterlink-" + name
		c.loadImages(image + ":v0.5.5")
		c.tag(image+":v0.5.5", image+":second")
	}
	return c
}

func TestKosmos(t *testing.T) {
	site := labtest.NewSite(t)
	control := startKosmosCluster(site, 1, 2)
	member := startKosmosCluster(site.Beside(), 3, 4)
	for _, image := range []string{
		"clusterlink-operator:v0.5.5", "clusterlink-network-manager:v0.5.5", "clustertree-cluster-manager:v0.5.5", "clusterlink-floater:v0.1.1",
	} {
		control.loadImages("ghcr.io/kosmos-io/" + image)
	}
	control.Write("inventory/files/control.conf", control.Read("admin.conf"))
	control.Write("inventory/files/a.conf", member.Read("admin.conf"))
	const parts = "app in (clusterlink-agent, clusterlink-controller-manager)"
	const agent = "daemonset/clusterlink-agent"
	requireCleared := func(c *cluster) {
		c.Await("^$", "-n", "kosmos-system", "get", "secrets,deployments,daemonsets,pods", "-o", "name")
		require.NotRegexp(t, "kosmos|clusterlink", c.Kubectl("get", "clusterroles,clusterrolebindings", "-o", "name"))
	}
	variables := kubeadmRanges + networkVariables(t, "flannel") + edited(t, example(t, "kosmos"), "default_nic: eth0", "default_nic: host0")
	control.SetVariables(variables)
	require.Contains(t, control.fail(), "The cni of a is calico, but")

	variables = edited(t, variables, "cni: calico", "cni: flannel", "kosmos_control_cluster:\n", "kosmos_control_cluster:\n  cni: flannel\n")
	control.SetVariables(variables)
	control.apply()
	for _, c := range []*cluster{control, member} {
		require.NotEmpty(t, c.readyPods("kosmos-system", parts, podUID))
		c.Kubectl("-n", "kosmos-system", "get", "secret/clusterlink-agent-proxy", agent)
	}
	control.Await(`^(\S*kosmos.io/operator-controller\S* ?){2}$`,
		"get", "clusters.kosmos.io", "-o", "jsonpath={.items[*].metadata.finalizers}")
	control.Await("kosmos-a", "get", "nodes", "-o", "name")
	require.Contains(t, control.Kubectl("get", "clusters.kosmos.io/a", "-o", "jsonpath={.spec.clusterLinkOptions.globalCIDRsMap}"),
		"10.201.0.0/16")
	control.requireConverged()

	t.Log("A pod reaches one of the other cluster, under the address that the map gives it")
	mapped := strings.Replace(member.webPod("node4", ".status.podIP"), "10.244.", "10.201.", 1)
	control.Await("^node4$", "exec", control.webPod("node2", ".metadata.name"), "--", "timeout", "5", "wget", "-qO-", "http://"+mapped)

	t.Log("A version reaches the member's pods")
	variables = edited(t, variables, "kosmos_images: {", "kosmos_image_version: second\n"+
		"kosmos_images: {clusterlink-operator: v0.5.5, clusterlink-network-manager: v0.5.5, clustertree-cluster-manager: v0.5.5, ")
	control.SetVariables(variables)
	control.apply()
	require.ElementsMatch(t, []string{"ghcr.io/kosmos-io/clusterlink-agent:second", "ghcr.io/kosmos-io/clusterlink-agent:second",
		"ghcr.io/kosmos-io/clusterlink-controller-manager:second"},
		member.readyPods("kosmos-system", parts, firstImage))
	control.requireConverged()

	t.Log("A member that leaves the inventory keeps no credentials")
	control.apply("--prune", "-e", `{"kosmos_clusters": {}}`)
	requireCleared(member)
	require.NotContains(t, control.Kubectl("get", "nodes", "-o", "name"), "kosmos-a")

	control.apply()
	member.Kubectl("-n", "kosmos-system", "get", "secret/clusterlink-agent-proxy", agent)
	control.Await("kosmos-a", "get", "nodes", "-o", "name")
	control.requireNothingForbidden("kosmos-system", "app=operator")
	control.uninstall("kosmos")
	for _, c := range []*cluster{control, member} {
		requireCleared(c)
		c.Kubectl("delete", "namespace", "kosmos-system", "--timeout=2m")
	}
}
