package addons

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestKosmosImages(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", "[kube_control_plane]\nh\n")
	p.Write("inventory/files/c",
		"current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: 'https://c.example'}}]\n")
	p.Write("inventory/group_vars/all.yml", `{kosmos_enabled: true, kosmos_control_kubeconfig: files/c,
		kosmos_image_registry: r.example/k, kosmos_image_version: v9,
		kosmos_images: {clusterlink-operator: v1, clustertree-cluster-manager: "other.example/tree:2"}}`)
	require.Equal(t, []string{
		"other.example/tree:2", "r.example/k/clusterlink-agent:v9", "r.example/k/clusterlink-controller-manager:v9",
		"r.example/k/clusterlink-elector:v9",
		"r.example/k/clusterlink-network-manager:v9", "r.example/k/clusterlink-operator:v1", "r.example/k/clusterlink-proxy:v9",
	}, strings.Fields(p.Offline("images", labtest.PlaybookArgs()...)))
}

func TestKosmosMembers(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "examples/kosmos")
	p.Cluster(t, "member")
	for file, cluster := range map[string]string{"control.conf": "cluster", "a.conf": "member"} {
		p.Write("inventory/files/"+file, p.Read(cluster+"/kubeconfig"))
		p.Must("kubectl", "--kubeconfig", cluster+"/kubeconfig", "-n", "kube-system", "create", "configmap", "kubeadm-config",
			"--from-literal=ClusterConfiguration=networking: {podSubnet: '10.244.0.0/16,fd00::/48', serviceSubnet: 10.96.0.0/12}")
	}
	secrets := func() []string {
		return strings.Fields(p.Must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system", "get", "secrets", "-o", "name"))
	}
	copyCredentials := func() {
		p.Must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system", "create", "secret", "generic", "clusterlink-agent-proxy")
	}

	for member, want := range map[string]string{
		"": "10.244.0.0/16 of a overlaps 10.244.0.0/16 of kosmos-control-cluster",
		`, "global_cidrs_map": {"10.244.0.0/16": "10.200.0.0/16"}`: "10.200.0.0/16 of a overlaps 10.200.0.0/16 of kosmos-control-cluster",
		`, "global_cidrs_map": {"10.244.0.0/16": "10.201.0.0/24"}`: "CIDRs of one family and size",
	} {
		refused := p.Try(labtest.PlaybookArgs("-e", `{"kosmos_clusters": {"a": {"kubeconfig": "files/a.conf"`+member+`}}}`)...)
		require.NotZero(t, refused.Code)
		require.Contains(t, refused.Output, want)
		require.NotContains(t, refused.Output, "fd00::/48 of", "only IPv4 is linked")
		require.Empty(t, refused.Touched())
	}
	p.Run(labtest.PlaybookArgs()...)
	require.JSONEq(t, `{"10.244.0.0/16": "10.201.0.0/16", "10.96.0.0/12": "10.32.0.0/12"}`,
		p.Must("kubectl", "get", "clusters.kosmos.io/a", "-o", "jsonpath={.spec.clusterLinkOptions.globalCIDRsMap}"))
	require.Contains(t, p.Must("kubectl", "-n", "kosmos-system", "get", "daemonset/clusterlink-floater", "-o", "jsonpath={..affinity}"),
		`{"key":"kosmos.io/node","operator":"DoesNotExist"}`)
	copyCredentials()
	markAvailable(p, "kosmos-system", "clusterlink-network-manager", "clusterlink-operator", "clustertree-cluster-manager")
	require.Contains(t, p.Try(waitingArgs()...).Output, "The cni of a is calico, but Kosmos would find no such network there.")

	editVariables(p, "cni: calico", "cni: cilium")
	editVariables(p, "kosmos_control_cluster:\n", "kosmos_control_cluster:\n  cni: flannel\n")
	p.Must("kubectl", "create", "configmap", "kube-flannel-cfg")
	refusal := p.Try(waitingArgs()...).Output
	require.Contains(t, refusal, "The cni of a is cilium, but")
	require.NotContains(t, refusal, "The cni of kosmos-control-cluster")
	p.Must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kube-system", "create", "configmap", "cilium-config")
	p.Run(labtest.PlaybookArgs()...)
	for _, cluster := range []string{"cluster", "member"} {
		p.Must("kubectl", "--kubeconfig", cluster+"/kubeconfig", "get", "crd/ippools.crd.projectcalico.org")
	}
	require.Contains(t, p.Try(append(waitingArgs(), "-e", "kosmos_floater_enabled=false")...).Output,
		"waiting for Deployment kosmos-system/clusterlink-controller-manager: it does not exist")

	editVariables(p, "  a:\n", "  renamed:\n")
	require.Equal(t, []string{"created Cluster renamed", "deleted Cluster a"}, p.Run(labtest.PlaybookArgs("--prune")...).Touched())
	without := labtest.PlaybookArgs("-e", `{"kosmos_clusters": {}}`)
	require.Equal(t, []string{"orphaned Cluster renamed"}, p.Run(without...).Touched())
	require.NotContains(t, p.Run(labtest.PlaybookArgs()...).Output, "YXBpVmVyc2lvbjogdjEK", "a kubeconfig, in base64")
	asOperator(p, "---\n{apiVersion: v1, kind: Node, metadata: {name: kosmos-renamed}}")
	predicted := p.Run(append(without, "--prune", "--check")...).Touched()
	require.Contains(t, predicted, "deleted Node kosmos-renamed")
	require.Len(t, secrets(), 2)
	require.Equal(t, predicted, p.Run(append(without, "--prune")...).Touched())
	require.Empty(t, secrets())

	// While a Cluster exists the operator would copy the credentials again, so the member must be cleared after it.
	p.Run(labtest.PlaybookArgs()...)
	copyCredentials()
	p.Must("kubectl", "patch", "clusters.kosmos.io/renamed", "--type=merge", "-p", `{"metadata": {"finalizers": ["example.org/held"]}}`)
	require.Contains(t, p.Try(append(uninstallArgs(p, "kosmos"), "-e", "kube_wait_timeout=1")...).Output, "example.org/held")
	require.Len(t, secrets(), 2)
	p.Must("kubectl", "-n", "kosmos-system", "get", "deployment/clusterlink-operator")
	p.Must("kubectl", "patch", "clusters.kosmos.io/renamed", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
	p.Run(uninstallArgs(p, "kosmos")...)
	require.Empty(t, secrets())
}
