//go:build live

package live

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOperatorKosmos(t *testing.T) {
	// The operator's Deployments keep their pods apart, and so need a spare node to roll out.
	control, member := startProcessCluster(t, "control1", "control2"), startProcessCluster(t, "member1", "member2")
	var images []string
	for _, name := range []string{"clusterlink-operator", "clusterlink-network-manager", "clustertree-cluster-manager"} {
		images = append(images, "ghcr.io/kosmos-io/"+name+":v0.5.5")
	}
	control.runPods(images, member)
	member.runPods(nil)
	for file, c := range map[string]*processCluster{"control.conf": control, "a.conf": member} {
		text, err := os.ReadFile(c.kubeconfig)
		require.NoError(t, err)
		control.write("inventory/files/"+file, string(text))
		c.kubectl("-n", "kube-system", "create", "configmap", "kubeadm-config",
			"--from-literal=ClusterConfiguration=networking: {podSubnet: 10.244.0.0/16, serviceSubnet: 10.96.0.0/12}")
	}
	const parts = "app in (clusterlink-agent, clusterlink-controller-manager)"
	const agent = "daemonset/clusterlink-agent"
	requireCleared := func(c *processCluster) {
		c.await("^$", "-n", "kosmos-system", "get", "secrets,deployments,daemonsets,pods", "-o", "name")
		require.NotRegexp(t, "kosmos|clusterlink", c.kubectl("get", "clusterroles,clusterrolebindings", "-o", "name"))
	}
	variables := example(t, "kosmos")

	control.set(variables)
	control.apply()
	for _, c := range []*processCluster{control, member} {
		require.NotEmpty(t, c.readyPods("kosmos-system", parts, podUID))
		c.kubectl("-n", "kosmos-system", "get", "secret/clusterlink-agent-proxy", agent)
	}
	control.await(`^(\S*kosmos.io/operator-controller\S* ?){2}$`,
		"get", "clusters.kosmos.io", "-o", "jsonpath={.items[*].metadata.finalizers}")
	control.await("kosmos-a", "get", "nodes", "-o", "name")
	require.Contains(t, control.kubectl("get", "clusters.kosmos.io/a", "-o", "jsonpath={.spec.clusterLinkOptions.globalCIDRsMap}"),
		"10.201.0.0/16")
	control.requireConverged()

	t.Log("a version reaches the member's pods")
	variables = edited(t, variables, "kosmos_images: {", "kosmos_image_version: second\n"+
		"kosmos_images: {clusterlink-operator: v0.5.5, clusterlink-network-manager: v0.5.5, clustertree-cluster-manager: v0.5.5, ")
	control.set(variables)
	control.apply()
	require.ElementsMatch(t, []string{"ghcr.io/kosmos-io/clusterlink-agent:second", "ghcr.io/kosmos-io/clusterlink-agent:second",
		"ghcr.io/kosmos-io/clusterlink-controller-manager:second"},
		member.readyPods("kosmos-system", parts, firstImage))
	control.requireConverged()

	t.Log("a member that leaves the inventory keeps no credentials")
	control.apply("--prune", "-e", `{"kosmos_clusters": {}}`)
	requireCleared(member)
	require.NotContains(t, control.kubectl("get", "nodes", "-o", "name"), "kosmos-a")

	control.apply()
	member.kubectl("-n", "kosmos-system", "get", "secret/clusterlink-agent-proxy", agent)
	control.await("kosmos-a", "get", "nodes", "-o", "name")
	control.requireNothingForbidden()
	control.uninstall("kosmos")
	for _, c := range []*processCluster{control, member} {
		requireCleared(c)
		c.kubectl("delete", "namespace", "kosmos-system", "--timeout=2m")
	}
}
