package labtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// AddOn is a project with a cluster, whose inventory comes from one of the repository's folders.
func AddOn(t *testing.T, from string) (*Project, *lab.Cluster) {
	p := NewProject(t)
	cluster := p.Cluster(t, "cluster")
	p.Env = append(p.Env, "KUBECONFIG="+cluster.Kubeconfig)
	require.NoError(t, os.CopyFS(p.Path("inventory"), os.DirFS(filepath.Join(lab.Root(), from))))
	require.NoError(t, os.RemoveAll(p.Path("inventory/group_vars/all/demo.yml")))
	p.Write("inventory/host_vars/localhost.yml", "kube_wait_ready: false\nmetallb_webhook_failure_policy: Ignore\n")
	return p, cluster
}

func PlaybookArgs(more ...string) []string {
	return append([]string{"-i", "inventory", "builtin:cluster.hcl"}, more...)
}

const EveryKind = "ns,crd,sa,secret,cm,svc,deploy,ds,role,rolebinding,clusterrole,clusterrolebinding,validatingwebhookconfiguration,pdb"

func (p *Project) ResourceVersions() string {
	// kubectl complains of the metrics API, which no pod serves, but prints all the rest.
	out, _ := p.Command("kubectl", "get", EveryKind, "-A", "-l", "applyset.kubernetes.io/part-of", "-o",
		"jsonpath={range .items[*]}{.metadata.name}={.metadata.resourceVersion} {end}").Output()
	return string(out)
}

// EveryAddOn turns on the roles that render manifests, with text in the free-form parts of their structured variables.
func EveryAddOn(p *Project, text any) map[string]any {
	p.Write("hosts", "[kube_control_plane]\nh\n")
	p.Write("c.conf", "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: 'https://c.example'}}]\n")
	image := map[string]string{"image": "a"}
	return map[string]any{
		"metallb_enabled": true, "metrics_server_enabled": true, "shuffle_service_enabled": true,
		"kuberay_enabled": true, "kosmos_enabled": true,
		"metallb_config": map[string]any{"layer3": map[string]any{"metallb_peers": map[string]any{"p": map[string]any{
			"password": text, "peer_address": "192.0.2.1", "peer_asn": 1, "my_asn": 2, "address_pool": []string{"a"},
		}}}},
		"metrics_server_nodeselector": map[string]any{"k": text},
		"shuffle_service": map[string]any{
			"log4j2": text, "controller": image, "webhook": image, "coordinator": image, "shuffleServer": image,
		},
		"ray_clusters":              map[string]any{"r": map[string]any{"config_maps": map[string]any{"c": map[string]any{"k": text}}}},
		"kosmos_control_kubeconfig": "c.conf",
		"kosmos_clusters":           map[string]any{"a": map[string]any{"kubeconfig": "c.conf", "default_nic": text}},
	}
}

// Rendered returns cluster.hcl's objects by "Kind name", and the warnings or the refusal.
func (p *Project) Rendered(hosts, variables string) (objects map[string]map[string]any, problems string) {
	p.Write("inventory/hosts", hosts)
	p.Write("inventory/group_vars/all.yml", variables)
	var stderr strings.Builder
	cmd := p.Command("runner", append([]string{"render"}, PlaybookArgs()...)...)
	cmd.Stderr = &stderr
	out, _ := cmd.Output()
	objects = map[string]map[string]any{}
	for _, o := range Documents(p.T, string(out)) {
		objects[fmt.Sprint(o["kind"], " ", Dig(o, "metadata", "name"))] = o
	}
	return objects, stderr.String()
}
