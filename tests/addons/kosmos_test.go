package tests

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestKosmosImages(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("inventory/hosts", "[kube_control_plane]\nh\n")
	p.write("inventory/files/c",
		"current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: 'https://c.example'}}]\n")
	p.write("inventory/group_vars/all.yml", `{kosmos_enabled: true, kosmos_control_kubeconfig: files/c,
		kosmos_image_registry: r.example/k, kosmos_image_version: v9,
		kosmos_images: {clusterlink-operator: v1, clustertree-cluster-manager: "other.example/tree:2"}}`)
	require.Equal(t, []string{
		"other.example/tree:2", "r.example/k/clusterlink-agent:v9", "r.example/k/clusterlink-controller-manager:v9",
		"r.example/k/clusterlink-elector:v9",
		"r.example/k/clusterlink-network-manager:v9", "r.example/k/clusterlink-operator:v1", "r.example/k/clusterlink-proxy:v9",
	}, strings.Fields(p.offline("images", playbookArgs()...)))
}

func TestKosmosMembers(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/kosmos")
	p.cluster(t, "member")
	for file, cluster := range map[string]string{"control.conf": "cluster", "a.conf": "member"} {
		p.write("inventory/files/"+file, p.read(cluster+"/kubeconfig"))
		p.must("kubectl", "--kubeconfig", cluster+"/kubeconfig", "-n", "kube-system", "create", "configmap", "kubeadm-config",
			"--from-literal=ClusterConfiguration=networking: {podSubnet: '10.244.0.0/16,fd00::/48', serviceSubnet: 10.96.0.0/12}")
	}
	secrets := func() []string {
		return strings.Fields(p.must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system", "get", "secrets", "-o", "name"))
	}
	copyCredentials := func() {
		p.must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system", "create", "secret", "generic", "clusterlink-agent-proxy")
	}

	for member, want := range map[string]string{
		"": "10.244.0.0/16 of a overlaps 10.244.0.0/16 of kosmos-control-cluster",
		`, "global_cidrs_map": {"10.244.0.0/16": "10.200.0.0/16"}`: "10.200.0.0/16 of a overlaps 10.200.0.0/16 of kosmos-control-cluster",
		`, "global_cidrs_map": {"10.244.0.0/16": "10.201.0.0/24"}`: "CIDRs of one family and size",
	} {
		refused := p.try(playbookArgs("-e", `{"kosmos_clusters": {"a": {"kubeconfig": "files/a.conf"`+member+`}}}`)...)
		require.NotZero(t, refused.code)
		require.Contains(t, refused.output, want)
		require.NotContains(t, refused.output, "fd00::/48 of", "only IPv4 is linked")
		require.Empty(t, refused.touched())
	}
	p.run(playbookArgs()...)
	require.JSONEq(t, `{"10.244.0.0/16": "10.201.0.0/16", "10.96.0.0/12": "10.32.0.0/12"}`,
		p.must("kubectl", "get", "clusters.kosmos.io/a", "-o", "jsonpath={.spec.clusterLinkOptions.globalCIDRsMap}"))
	require.Contains(t, p.must("kubectl", "-n", "kosmos-system", "get", "daemonset/clusterlink-floater", "-o", "jsonpath={..affinity}"),
		`{"key":"kosmos.io/node","operator":"DoesNotExist"}`)
	copyCredentials()
	p.markAvailable("kosmos-system", "clusterlink-network-manager", "clusterlink-operator", "clustertree-cluster-manager")
	require.Contains(t, p.try(append(waitingArgs(), "-e", "kosmos_floater_enabled=false")...).output,
		"waiting for Deployment kosmos-system/clusterlink-controller-manager: it does not exist")

	p.editVariables("  a:\n", "  renamed:\n")
	require.Equal(t, []string{"created Cluster renamed", "deleted Cluster a"}, p.run(playbookArgs("--prune")...).touched())
	without := playbookArgs("-e", `{"kosmos_clusters": {}}`)
	require.Equal(t, []string{"orphaned Cluster renamed"}, p.run(without...).touched())
	require.NotContains(t, p.run(playbookArgs()...).output, "YXBpVmVyc2lvbjogdjEK", "a kubeconfig, in base64")
	p.asOperator("---\n{apiVersion: v1, kind: Node, metadata: {name: kosmos-renamed}}")
	predicted := p.run(append(without, "--prune", "--check")...).touched()
	require.Contains(t, predicted, "deleted Node kosmos-renamed")
	require.Len(t, secrets(), 2)
	require.Equal(t, predicted, p.run(append(without, "--prune")...).touched())
	require.Empty(t, secrets())

	// While a Cluster exists the operator would copy the credentials again, so the member must be cleared after it.
	p.run(playbookArgs()...)
	copyCredentials()
	p.must("kubectl", "patch", "clusters.kosmos.io/renamed", "--type=merge", "-p", `{"metadata": {"finalizers": ["example.org/held"]}}`)
	require.Contains(t, p.try(append(p.uninstallArgs("kosmos"), "-e", "kube_wait_timeout=1")...).output, "example.org/held")
	require.Len(t, secrets(), 2)
	p.must("kubectl", "-n", "kosmos-system", "get", "deployment/clusterlink-operator")
	p.must("kubectl", "patch", "clusters.kosmos.io/renamed", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	p.run(p.uninstallArgs("kosmos")...)
	require.Empty(t, secrets())
}
