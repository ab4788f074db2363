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
	"sigs.k8s.io/yaml"

	"github.com/runner/runner/tests/lab"
)

// addOn is a project with a cluster, whose inventory comes from one of the repository's folders.
func addOn(t *testing.T, from string) (*project, *lab.Cluster) {
	p := newProject(t)
	cluster := p.cluster(t, "cluster")
	p.env = append(p.env, "KUBECONFIG="+cluster.Kubeconfig)
	require.NoError(t, os.CopyFS(p.path("inventory"), os.DirFS(filepath.Join(lab.Root(), from))))
	require.NoError(t, os.RemoveAll(p.path("inventory/group_vars/all/demo.yml")))
	p.write("inventory/host_vars/localhost.yml", "kube_wait_ready: false\nmetallb_webhook_failure_policy: Ignore\n")
	return p, cluster
}

func playbookArgs(more ...string) []string {
	return append([]string{"-i", "inventory", "builtin:cluster.hcl"}, more...)
}

const everyKind = "ns,crd,sa,secret,cm,svc,deploy,ds,role,rolebinding,clusterrole,clusterrolebinding,validatingwebhookconfiguration,pdb"

func (p *project) resourceVersions() string {
	// kubectl complains of the metrics API, which no pod serves, but prints all the rest.
	out, _ := p.command("kubectl", "get", everyKind, "-A", "-l", "applyset.kubernetes.io/part-of", "-o", "jsonpath={range .items[*]}{.metadata.name}={.metadata.resourceVersion} {end}").Output()
	return string(out)
}

func documents(t require.TestingT, text string) (objects []map[string]any) {
	for document := range strings.SplitSeq("\n"+text, "\n---\n") {
		var object map[string]any
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		if object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

func dig(data any, path ...string) any {
	for _, key := range path {
		fields, _ := data.(map[string]any)
		data = fields[key]
	}
	return data
}

func everyField(data any, visit func(key string, v any)) {
	items, _ := data.([]any)
	fields, _ := data.(map[string]any)
	for key, inner := range fields {
		visit(key, inner)
		items = append(items, inner)
	}
	for _, inner := range items {
		everyField(inner, visit)
	}
}

func TestEachRoleFromEmptyToUninstalled(t *testing.T) {
	for role, c := range map[string]struct{ inventory, namespace, deployment string }{
		"metallb":         {"inventory", "metallb-system", "controller"},
		"metrics-server":  {"inventory", "kube-system", "metrics-server"},
		"shuffle-service": {"examples/shuffle-service", "rss-system", "rss-webhook"},
		"kuberay":         {"examples/kuberay", "ray-system", "kuberay-operator"},
		"kosmos":          {"examples/kosmos", "kosmos-system", "clusterlink-operator"},
	} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			p, cluster := addOn(t, c.inventory)
			if role == "kosmos" {
				p.cluster(t, "member")
				p.write("inventory/files/control.conf", p.read("cluster/kubeconfig"))
				p.write("inventory/files/a.conf", p.read("member/kubeconfig"))
			}
			p.write("private.yml", "image_registry: mirror.example/site\nimage_pull_secrets: [pull]\nimage_registry_auth: {username: u, password: registry-canary}\n")
			args := playbookArgs("-t", role, "-e", "@private.yml")

			check := p.run(append(args, "--check", "--diff")...)
			for _, request := range cluster.Requests() {
				require.Contains(t, request, "dryRun=All")
			}
			first := p.run(args...)
			require.NotEmpty(t, first.touched())
			require.Equal(t, check.touched(), first.touched())
			require.Equal(t, check.changed, first.changed)
			require.NotContains(t, check.output, "registry-canary")
			// The start of any kubeconfig here, in base64, and of its key.
			require.NotRegexp(t, "YXBpVmVyc2lvbjogdjEK|LS0tLS1CRUdJTiB(QUklW|SU0E|FQyB)", check.output+p.offline("render", args...))

			versions, requests := p.resourceVersions(), len(cluster.Requests())
			require.Contains(t, versions, c.deployment+"=")
			require.Zero(t, p.run(args...).changed)
			require.Empty(t, cluster.Requests()[requests:])
			require.Equal(t, versions, p.resourceVersions())

			p.must("kubectl", "-n", c.namespace, "set", "image", "deploy/"+c.deployment, "*=drifted:1")
			drift := p.run(append(args, "--check", "--diff")...)
			require.Regexp(t, `-  +(- )?image: drifted:1`, drift.output)
			require.Equal(t, []string{"configured Deployment " + c.deployment}, p.run(args...).touched())

			checkPrivateRegistry(t, p, args)
			t.Run("upstream's CRDs agree", func(t *testing.T) { checkAgainstUpstreamCRDs(t, p, role, args) })

			p.write("absent.hcl", fmt.Sprintf("play \"x\" {\n hosts = \"all\"\n role %q { state = \"absent\" }\n}\n", role))
			for _, line := range p.run("-i", "inventory", "absent.hcl").touched() {
				require.Regexp(t, `^(deleted |spared (Namespace|CustomResourceDefinition) )`, line)
			}
			left := p.must("kubectl", "get", "deploy,ds,sa,secret,svc,clusterrole", "-A", "-l", "applyset.kubernetes.io/part-of", "-o", "name")
			require.Empty(t, left)
			if role == "kosmos" {
				require.Empty(t, p.must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system", "get", "sa,secret", "-o", "name"))
			}
			require.Zero(t, p.run("-i", "inventory", "absent.hcl").changed)
		})
	}
}

func checkPrivateRegistry(t *testing.T, p *project, args []string) {
	listed := strings.Fields(p.offline("images", args...))
	pods := 0
	for _, object := range documents(t, p.offline("render", args...)) {
		if object["kind"] == "CustomResourceDefinition" {
			continue
		}
		everyField(object, func(key string, v any) {
			if strings.HasSuffix(strings.ToLower(key), "image") || key == "imageRepository" {
				require.Regexp(t, `^mirror\.example/site/`, v)
				require.True(t, key == "imageRepository" || slices.Contains(listed, v.(string)), "runner images lacks %s", v)
			}
			if dig(v, "containers") != nil || dig(v, "shuffleServer") != nil {
				pods++
				require.Contains(t, dig(v, "imagePullSecrets"), map[string]any{"name": "pull"})
				p.must("kubectl", "-n", dig(object, "metadata", "namespace").(string), "get", "secret", "pull")
			}
		})
	}
	require.NotZero(t, pods)
}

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
		return p.must("kubectl", "apply", "--server-side", "--force-conflicts", "--validate=strict", "--dry-run=server", "-f", "custom.yaml", "-o", "jsonpath={..spec}")
	}
	ours := specs()
	if data = bytes.TrimSpace(data); data[0] == '[' {
		data = fmt.Appendf(nil, `{"apiVersion": "v1", "kind": "List", "items": %s}`, data)
	}
	p.write("upstream.json", string(data))
	p.must("kubectl", "apply", "--server-side", "--force-conflicts", "-f", "upstream.json")
	time.Sleep(time.Second) // the server swaps a CRD's schema a moment after the write
	require.Equal(t, strings.ReplaceAll(ours, `"protocol":"TCP"`, ""), strings.ReplaceAll(specs(), `"protocol":"TCP"`, ""))
}

func TestEachCombinationOfMetalLBKeys(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "inventory")
	parts := []struct {
		task, config string
		objects      []string
	}{
		{"Apply the pools", `address_pools: {"on": {ip_range: [192.0.2.0/28]}}`, []string{"ipaddresspool.metallb.io/on"}},
		{"Apply layer2", `layer2: ["on"]`, []string{"l2advertisement.metallb.io/on"}},
		{
			"Apply layer3",
			`layer3: {communities: {NO_ADVERTISE: "65535:65282"}, metallb_peers: {p: {peer_address: 192.0.2.1, peer_asn: 4200000000, my_asn: 1, address_pool: ["on"], aggregation_length: 24, communities: [a, NO_ADVERTISE]}}}`,
			[]string{"bgppeer.metallb.io/p", "bgpadvertisement.metallb.io/p-external", "bgpadvertisement.metallb.io/p-local", "community.metallb.io/no-advertise", "community.metallb.io/well-known"},
		},
	}
	for combination := range 8 {
		config, want, skipped := "metallb_enabled: true\n", []string{}, map[string]bool{}
		if combination > 0 {
			config += "metallb_config:\n"
		}
		for i, part := range parts {
			if skipped[part.task] = combination>>i&1 == 0; !skipped[part.task] {
				config, want = config+"  "+part.config+"\n", append(want, part.objects...)
			}
		}
		p.write("inventory/group_vars/all/addons.yml", config)
		r := p.run(playbookArgs("--prune")...)
		for _, part := range parts {
			require.Equal(t, skipped[part.task], slices.Contains(r.statuses(), "localhost "+part.task+": skipped"))
		}
		require.ElementsMatch(t, want, strings.Fields(p.must("kubectl", "-n", "metallb-system", "get", "ipaddresspool,l2advertisement,bgppeer,bgpadvertisement,community", "-o", "name")))
	}
	p.must("kubectl", "-n", "metallb-system", "create", "configmap", "config")
	require.Contains(t, p.try(playbookArgs("-e", `{"metallb_config": {}}`)...).output, "holds the pools of a MetalLB before 0.13")
	require.Equal(t, []string{"deleted ConfigMap config"}, p.run(playbookArgs()...).touched())
	require.Equal(t, `4200000000 ["a","NO_ADVERTISE"] 100`, p.must("kubectl", "-n", "metallb-system", "get", "bgppeer/p", "bgpadvertisement/p-external", "bgpadvertisement/p-local",
		"-o", "jsonpath={.items[0].spec.peerASN} {.items[1].spec.communities} {.items[2].spec.localPref}"))
}

func TestTakeOverUpstreamMetalLB(t *testing.T) {
	for version, needsPermission := range map[string]bool{"v0.16.1": false, "v0.14.9": true} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			release := outsideData(t, "testdata/releases/metallb-"+version+".yaml")
			p, cluster := addOn(t, "inventory")
			data, _ := os.ReadFile(release)
			p.write("release.yaml", strings.ReplaceAll(string(data), "failurePolicy: Fail", "failurePolicy: Ignore"))
			p.write("pool.yaml", "---\n{apiVersion: metallb.io/v1beta1, kind: IPAddressPool, metadata: {name: theirs, namespace: metallb-system}, spec: {addresses: [203.0.113.0/24]}}")
			p.must("kubectl", "apply", "-f", "release.yaml")
			p.must("kubectl", "wait", "--for=condition=Established", "crd", "--all")
			p.must("kubectl", "apply", "--server-side", "-f", "pool.yaml")
			args := playbookArgs("-e", "metrics_server_enabled=false", "--prune")
			if needsPermission {
				refused := p.try(args...)
				require.Equal(t, 2, refused.code)
				require.Contains(t, refused.output, "kube_take_over: [metallb]")
				require.Empty(t, slices.DeleteFunc(cluster.Requests(), func(request string) bool { return strings.Contains(request, "dryRun") }))
				args = append(args, "-e", `{"kube_take_over": ["metallb"]}`)
			}
			p.run(args...)
			require.Zero(t, p.run(args...).changed)
			p.must("kubectl", "-n", "metallb-system", "get", "ipaddresspool/theirs")

			fresh, _ := addOn(t, "inventory")
			fresh.run(args...)
			shape := []string{"-n", "metallb-system", "get", "deploy,ds,validatingwebhookconfiguration,role", "-o", "jsonpath={.items[*].spec}{.items[*].webhooks}{.items[*].rules}"}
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
	p.write("inventory/group_vars/all.yml", "metallb_enabled: true\nkuberay_enabled: true\nray_clusters:\n  rc-kuberay:\n    "+strings.ReplaceAll(read("ray-cluster-values.yaml"), "\n", "\n    "))
	ours := map[string]map[string]any{}
	key := func(o map[string]any) string { return fmt.Sprint(o["kind"], " ", dig(o, "metadata", "name")) }
	for _, o := range documents(t, p.offline("render", playbookArgs()...)) {
		ours[key(o)] = o
	}
	for _, theirs := range documents(t, read("releases/metallb-v0.16.1.yaml")+"\n---\n"+read("releases/kuberay-operator-v1.5.0.yaml")+"\n---\n"+read("releases/ray-cluster-v1.5.0.yaml")) {
		require.Contains(t, ours, key(theirs))
		for _, path := range [][]string{{"rules"}, {"subjects"}, {"roleRef"}, {"data"}, {"webhooks"}, {"spec", "selector"}, {"spec", "template", "spec", "volumes"}} {
			require.Equal(t, dig(theirs, path...), dig(ours[key(theirs)], path...), "%s %v", key(theirs), path)
		}
		if theirs["kind"] == "RayCluster" {
			everyField(theirs["spec"], func(key string, v any) {
				if key == "template" {
					delete(v.(map[string]any), "metadata") // only Helm's labels
				}
			})
			require.Equal(t, theirs["spec"], ours[key(theirs)]["spec"])
		}
	}
}

func TestEachUpgradeStrategyAndTheFinalizer(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/shuffle-service")
	example := p.read("inventory/group_vars/all.yml")
	for _, strategy := range []string{`{"type":"FullUpgrade"}`, `{"partition":2,"type":"PartitionUpgrade"}`, `{"specificNames":["a"],"type":"SpecificUpgrade"}`, `{"type":"FullRestart"}`} {
		p.write("inventory/group_vars/all.yml", strings.Replace(example, "{type: PartitionUpgrade, partition: 1}", strategy, 1))
		p.run(playbookArgs()...)
		require.Equal(t, strategy, p.must("kubectl", "-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.spec.shuffleServer.upgradeStrategy}"))
	}

	// The operator has to outlive the service, since only it can clear the finalizer.
	finalizers := func(list string) {
		p.must("kubectl", "-n", "rss-system", "patch", "rss/rss", "--type=merge", "-p", `{"metadata": {"finalizers": `+list+`}}`)
	}
	finalizers(`["example.org/held"]`)
	p.write("absent.hcl", "play \"x\" {\n hosts = \"all\"\n role \"shuffle-service\" { state = \"absent\" }\n}\n")
	require.Contains(t, p.try("-i", "inventory", "absent.hcl", "-e", "kube_wait_timeout=1").output, "example.org/held")
	p.must("kubectl", "-n", "rss-system", "get", "deploy/rss-controller")
	finalizers("null")
	require.Contains(t, p.run("-i", "inventory", "absent.hcl").touched(), "deleted Deployment rss-controller")
}

func TestKosmosImages(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.write("inventory/hosts", "[kube_control_plane]\nh\n")
	p.write("inventory/files/c", "current-context: c\ncontexts: [{name: c, context: {cluster: c}}]\nclusters: [{name: c, cluster: {server: 'https://c.example'}}]\n")
	p.write("inventory/group_vars/all.yml", `{kosmos_enabled: true, kosmos_control_kubeconfig: files/c, kosmos_image_registry: r.example/k, kosmos_image_version: v9,
		kosmos_images: {clusterlink-operator: v1, clustertree-cluster-manager: "other.example/tree:2"}}`)
	require.Equal(t, []string{
		"other.example/tree:2", "r.example/k/clusterlink-agent:v9", "r.example/k/clusterlink-controller-manager:v9", "r.example/k/clusterlink-elector:v9",
		"r.example/k/clusterlink-network-manager:v9", "r.example/k/clusterlink-operator:v1", "r.example/k/clusterlink-proxy:v9",
	}, strings.Fields(p.offline("images", playbookArgs()...)))
}

func TestKubespraySample(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, os.CopyFS(p.path("inventory"), os.DirFS(outsideData(t, "testdata/kubespray-sample"))))
	p.write("inventory/inventory.ini", "[kube_control_plane]\nnode1 ip=192.0.2.1\n[etcd:children]\nkube_control_plane\n[kube_node]\nnode2\n")
	args := append([]string{"render"}, playbookArgs("-e", "metallb_enabled=true metrics_server_enabled=yes kube_bootstrap=true")...)
	out, _ := p.command("runner", args...).CombinedOutput()
	require.Regexp(t, `group_vars/k8s_cluster/k8s-cluster.yml line \d+:\n.*kube_proxy_mode: ipvs`, string(out))
	require.Contains(t, p.must("runner", append(args, "-e", "kube_proxy_strict_arp=true")...), "kind: DaemonSet")
}

func TestRayAutoscalerKeepsItsNumbers(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/kuberay")
	p.run(playbookArgs()...)
	p.must("kubectl", "-n", "ray-demo", "patch", "raycluster/demo", "--type=json", "-p", `[{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 3}]`)
	require.Zero(t, p.run(playbookArgs()...).changed)
	p.write("inventory/group_vars/all.yml", strings.Replace(p.read("inventory/group_vars/all.yml"), "maxReplicas: 4", "maxiReplicas: 8", 1))
	require.Equal(t, []string{"configured RayCluster demo"}, p.run(playbookArgs()...).touched())
	require.Equal(t, "3 8 ray-worker fluentbit", p.must("kubectl", "-n", "ray-demo", "get", "raycluster/demo", "-o",
		"jsonpath={.spec.workerGroupSpecs[0].replicas} {.spec.workerGroupSpecs[0].maxReplicas} {.spec.workerGroupSpecs[0].template.spec.containers[*].name}"))
}
