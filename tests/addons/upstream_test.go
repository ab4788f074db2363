//go:build testdata

package addons

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestUpstreamCRDsAgree(t *testing.T) {
	for name, c := range map[string]struct{ role, inventory string }{
		"metallb": {"metallb", "inventory"},
		"uniffle": {"shuffle-service", "examples/shuffle-service"},
		"kuberay": {"kuberay", "examples/kuberay"},
		"kosmos":  {"kosmos", "examples/kosmos"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p, _, args := prepareRole(t, c.role, c.inventory)
			p.Run(args...)
			checkAgainstUpstreamCRDs(t, p, name, args)
		})
	}
}

// checkAgainstUpstreamCRDs swaps our CRDs for upstream's: the objects must stay valid, and the same.
func checkAgainstUpstreamCRDs(t *testing.T, p *labtest.Project, name string, args []string) {
	data, err := os.ReadFile(labtest.OutsideData(t, "testdata/crds/"+name+".json"))
	require.NoError(t, err)
	var custom []string
	for document := range strings.SplitSeq(p.Offline("render", append(args, "--show-secrets")...), "---\n") {
		if regexp.MustCompile(`(?m)^apiVersion: (metallb.io|uniffle.apache.org|ray.io|kosmos.io)/`).MatchString(document) {
			custom = append(custom, document)
		}
	}
	p.Write("custom.yaml", strings.Join(custom, "---\n"))
	specs := func() string {
		out := p.Must("kubectl", "apply", "--server-side", "--force-conflicts", "--validate=strict", "--dry-run=server",
			"-f", "custom.yaml", "-o", "jsonpath={.spec}{.items[*].spec}")
		require.NotEmpty(t, out)
		return out
	}
	ours := specs()
	data = bytes.TrimSpace(data)
	if data[0] == '[' {
		data = fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "List", "items": %s}`, data)
	}
	p.Write("upstream.json", string(data))
	p.Must("kubectl", "apply", "--server-side", "--force-conflicts", "-f", "upstream.json")
	time.Sleep(time.Second) // the server swaps a CRD's schema a moment after the write
	require.Equal(t, strings.ReplaceAll(ours, `"protocol":"TCP"`, ""), strings.ReplaceAll(specs(), `"protocol":"TCP"`, ""))
}

func TestTakeOverUpstreamMetalLB(t *testing.T) {
	for version, needsPermission := range map[string]bool{"v0.16.1": false, "v0.14.9": true} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release := labtest.OutsideData(t, "testdata/releases/metallb-"+version+".yaml")
			p, cluster := labtest.AddOn(t, "inventory")
			data, _ := os.ReadFile(release)
			p.Write("release.yaml", strings.ReplaceAll(string(data), "failurePolicy: Fail", "failurePolicy: Ignore"))
			p.Write("pool.yaml",
				"---\n{apiVersion: metallb.io/v1beta1, kind: IPAddressPool, metadata: {name: theirs, namespace: metallb-system}, spec: {addresses: [203.0.113.0/24]}}")
			p.Must("kubectl", "apply", "-f", "release.yaml")
			p.Must("kubectl", "wait", "--for=condition=Established", "crd", "--all")
			p.Must("kubectl", "apply", "--server-side", "-f", "pool.yaml")
			args := labtest.PlaybookArgs("-e", "metrics_server_enabled=false", "--prune")
			if needsPermission {
				refused := p.Try(args...)
				require.Equal(t, 2, refused.Code)
				require.Contains(t, refused.Output, "kube_take_over: [metallb]")
				require.Empty(t, slices.DeleteFunc(cluster.Requests(), func(request string) bool {
					return strings.Contains(request, "dryRun")
				}))
				args = append(args, "-e", `{"kube_take_over": ["metallb"]}`)
			}
			p.Run(args...)
			require.Zero(t, p.Run(args...).Changed)
			p.Must("kubectl", "-n", "metallb-system", "get", "ipaddresspool/theirs")

			fresh, _ := labtest.AddOn(t, "inventory")
			fresh.Run(args...)
			shape := []string{
				"-n", "metallb-system", "get", "deploy,ds,validatingwebhookconfiguration,role", "-o",
				"jsonpath={.items[*].spec}{.items[*].webhooks}{.items[*].rules}",
			}
			require.Equal(t, fresh.Must("kubectl", shape...), p.Must("kubectl", shape...))
		})
	}
}

func TestRenderedLikeUpstream(t *testing.T) {
	t.Parallel()
	read := func(name string) string {
		data, _ := os.ReadFile(labtest.OutsideData(t, "testdata/"+name))
		return string(data)
	}
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", "[kube_control_plane]\nlocalhost\n")
	p.Write("inventory/group_vars/all.yml",
		"metallb_enabled: true\nkuberay_enabled: true\nray_clusters:\n  rc-kuberay:\n    "+
			strings.ReplaceAll(read("ray-cluster-values.yaml"), "\n", "\n    "))
	ours := map[string]map[string]any{}
	key := func(o map[string]any) string { return fmt.Sprint(o["kind"], " ", labtest.Dig(o, "metadata", "name")) }
	for _, o := range labtest.Documents(t, p.Offline("render", labtest.PlaybookArgs()...)) {
		ours[key(o)] = o
	}
	for _, theirs := range labtest.Documents(t,
		read("releases/metallb-v0.16.1.yaml")+"\n---\n"+read("releases/kuberay-operator-v1.5.0.yaml")+"\n---\n"+
			read("releases/ray-cluster-v1.5.0.yaml")) {
		require.Contains(t, ours, key(theirs))
		for _, path := range [][]string{{"rules"}, {"subjects"}, {"roleRef"}, {"data"}, {"webhooks"},
			{"spec", "selector"}, {"spec", "template", "spec", "volumes"}} {
			require.Equal(t, labtest.Dig(theirs, path...), labtest.Dig(ours[key(theirs)], path...), "%s %v", key(theirs), path)
		}
		if theirs["kind"] == "RayCluster" {
			labtest.EveryField([]any{theirs["spec"], ours[key(theirs)]["spec"]}, func(key string, v any) {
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
	p := labtest.NewProject(t)
	require.NoError(t, os.CopyFS(p.Path("inventory"), os.DirFS(labtest.OutsideData(t, "testdata/kubespray-sample"))))
	p.Write("inventory/inventory.ini",
		"[kube_control_plane]\nnode1 ip=192.0.2.1\n[etcd:children]\nkube_control_plane\n[kube_node]\nnode2\n")
	args := append([]string{"render"}, labtest.PlaybookArgs("-e", "metallb_enabled=true metrics_server_enabled=yes kube_bootstrap=true")...)
	out, _ := p.Command("runner", args...).CombinedOutput()
	require.Regexp(t, `group_vars/k8s_cluster/k8s-cluster.yml line \d+:\n.*kube_proxy_mode: ipvs`, string(out))
	require.Contains(t, p.Must("runner", append(args, "-e", "kube_proxy_strict_arp=true")...), "kind: DaemonSet")
}
