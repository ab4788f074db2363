package tests

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// checkAgainstUpstreamCRDs swaps our CRDs for upstream's: the objects must stay valid, and the same.
func checkAgainstUpstreamCRDs(t *testing.T, p *project, role string, args []string) {
	name, ok := map[string]string{"metallb": "metallb", "shuffle-service": "uniffle", "kuberay": "kuberay", "kosmos": "kosmos"}[role]
	if !ok {
		return
	}
	data, err := os.ReadFile(outsideData(t, "testdata/crds/"+name+".json"))
	require.NoError(t, err)
	var custom []string
	for document := range strings.SplitSeq(p.offline("render", append(args, "--show-secrets")...), "---\n") {
		if regexp.MustCompile(`(?m)^apiVersion: (metallb.io|uniffle.apache.org|ray.io|kosmos.io)/`).MatchString(document) {
			custom = append(custom, document)
		}
	}
	p.write("custom.yaml", strings.Join(custom, "---\n"))
	specs := func() string {
		out := p.must("kubectl", "apply", "--server-side", "--force-conflicts", "--validate=strict", "--dry-run=server",
			"-f", "custom.yaml", "-o", "jsonpath={.spec}{.items[*].spec}")
		require.NotEmpty(t, out)
		return out
	}
	ours := specs()
	data = bytes.TrimSpace(data)
	if data[0] == '[' {
		data = fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "List", "items": %s}`, data)
	}
	p.write("upstream.json", string(data))
	p.must("kubectl", "apply", "--server-side", "--force-conflicts", "-f", "upstream.json")
	time.Sleep(time.Second) // the server swaps a CRD's schema a moment after the write
	require.Equal(t, strings.ReplaceAll(ours, `"protocol":"TCP"`, ""), strings.ReplaceAll(specs(), `"protocol":"TCP"`, ""))
}

func TestTakeOverUpstreamMetalLB(t *testing.T) {
	for version, needsPermission := range map[string]bool{"v0.16.1": false, "v0.14.9": true} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release := outsideData(t, "testdata/releases/metallb-"+version+".yaml")
			p, cluster := addOn(t, "inventory")
			data, _ := os.ReadFile(release)
			p.write("release.yaml", strings.ReplaceAll(string(data), "failurePolicy: Fail", "failurePolicy: Ignore"))
			p.write("pool.yaml",
				"---\n{apiVersion: metallb.io/v1beta1, kind: IPAddressPool, metadata: {name: theirs, namespace: metallb-system}, spec: {addresses: [203.0.113.0/24]}}")
			p.must("kubectl", "apply", "-f", "release.yaml")
			p.must("kubectl", "wait", "--for=condition=Established", "crd", "--all")
			p.must("kubectl", "apply", "--server-side", "-f", "pool.yaml")
			args := playbookArgs("-e", "metrics_server_enabled=false", "--prune")
			if needsPermission {
				refused := p.try(args...)
				require.Equal(t, 2, refused.code)
				require.Contains(t, refused.output, "kube_take_over: [metallb]")
				require.Empty(t, slices.DeleteFunc(cluster.Requests(), func(request string) bool {
					return strings.Contains(request, "dryRun")
				}))
				args = append(args, "-e", `{"kube_take_over": ["metallb"]}`)
			}
			p.run(args...)
			require.Zero(t, p.run(args...).changed)
			p.must("kubectl", "-n", "metallb-system", "get", "ipaddresspool/theirs")

			fresh, _ := addOn(t, "inventory")
			fresh.run(args...)
			shape := []string{
				"-n", "metallb-system", "get", "deploy,ds,validatingwebhookconfiguration,role", "-o",
				"jsonpath={.items[*].spec}{.items[*].webhooks}{.items[*].rules}",
			}
			require.Equal(t, fresh.must("kubectl", shape...), p.must("kubectl", shape...))
		})
	}
}

func TestRenderedLikeUpstream(t *testing.T) {
	t.Parallel()
	read := func(name string) string {
		data, _ := os.ReadFile(outsideData(t, "testdata/"+name))
		return string(data)
	}
	p := newProject(t)
	p.write("inventory/hosts", "[kube_control_plane]\nlocalhost\n")
	p.write("inventory/group_vars/all.yml",
		"metallb_enabled: true\nkuberay_enabled: true\nray_clusters:\n  rc-kuberay:\n    "+strings.ReplaceAll(read("ray-cluster-values.yaml"), "\n", "\n    "))
	ours := map[string]map[string]any{}
	key := func(o map[string]any) string { return fmt.Sprint(o["kind"], " ", dig(o, "metadata", "name")) }
	for _, o := range documents(t, p.offline("render", playbookArgs()...)) {
		ours[key(o)] = o
	}
	for _, theirs := range documents(t,
		read("releases/metallb-v0.16.1.yaml")+"\n---\n"+read("releases/kuberay-operator-v1.5.0.yaml")+"\n---\n"+read("releases/ray-cluster-v1.5.0.yaml")) {
		require.Contains(t, ours, key(theirs))
		for _, path := range [][]string{{"rules"}, {"subjects"}, {"roleRef"}, {"data"}, {"webhooks"},
			{"spec", "selector"}, {"spec", "template", "spec", "volumes"}} {
			require.Equal(t, dig(theirs, path...), dig(ours[key(theirs)], path...), "%s %v", key(theirs), path)
		}
		if theirs["kind"] == "RayCluster" {
			everyField([]any{theirs["spec"], ours[key(theirs)]["spec"]}, func(key string, v any) {
				if key == "template" {
					delete(v.(map[string]any), "metadata") // only Helm's labels, and our hash
				}
			})
			require.Equal(t, theirs["spec"], ours[key(theirs)]["spec"])
		}
	}
}

func TestKubespraySample(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, os.CopyFS(p.path("inventory"), os.DirFS(outsideData(t, "testdata/kubespray-sample"))))
	p.write("inventory/inventory.ini",
		"[kube_control_plane]\nnode1 ip=192.0.2.1\n[etcd:children]\nkube_control_plane\n[kube_node]\nnode2\n")
	args := append([]string{"render"}, playbookArgs("-e", "metallb_enabled=true metrics_server_enabled=yes kube_bootstrap=true")...)
	out, _ := p.command("runner", args...).CombinedOutput()
	require.Regexp(t, `group_vars/k8s_cluster/k8s-cluster.yml line \d+:\n.*kube_proxy_mode: ipvs`, string(out))
	require.Contains(t, p.must("runner", append(args, "-e", "kube_proxy_strict_arp=true")...), "kind: DaemonSet")
}

// outsideData returns a path in the test data that lies beside some checkouts. It is only an extra judge.
func outsideData(t *testing.T, name string) string {
	found := filepath.Join(lab.Root(), "..", "shared", name)
	if _, err := os.Stat(found); err != nil {
		t.Skipf("upstream's %s is not beside this checkout", name)
	}
	return found
}
