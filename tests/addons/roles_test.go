package tests

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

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
	out, _ := p.command("kubectl", "get", everyKind, "-A", "-l", "applyset.kubernetes.io/part-of", "-o",
		"jsonpath={range .items[*]}{.metadata.name}={.metadata.resourceVersion} {end}").Output()
	return string(out)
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
			p.write("private.yml",
				"image_registry: mirror.example/site\nimage_pull_secrets: [pull]\nimage_registry_auth: {username: u, password: registry-canary}\n")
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

			versions := p.resourceVersions()
			requests := len(cluster.Requests())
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
			left := p.must("kubectl", "get", "deploy,ds,sa,secret,svc,clusterrole", "-A", "-l",
				"applyset.kubernetes.io/part-of", "-o", "name")
			require.Empty(t, left)
			if role == "kosmos" {
				require.Empty(t, p.must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system",
					"get", "sa,secret", "-o", "name"))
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
			[]string{
				"bgppeer.metallb.io/p", "bgpadvertisement.metallb.io/p-external", "bgpadvertisement.metallb.io/p-local",
				"community.metallb.io/no-advertise", "community.metallb.io/well-known",
			},
		},
	}
	for combination := range 8 {
		config := "metallb_enabled: true\n"
		want := []string{}
		skipped := map[string]bool{}
		if combination > 0 {
			config += "metallb_config:\n"
		}
		for i, part := range parts {
			skipped[part.task] = combination>>i&1 == 0
			if !skipped[part.task] {
				config = config + "  " + part.config + "\n"
				want = append(want, part.objects...)
			}
		}
		p.write("inventory/group_vars/all/addons.yml", config)
		r := p.run(playbookArgs("--prune")...)
		for _, part := range parts {
			require.Equal(t, skipped[part.task], slices.Contains(r.statuses(), "localhost "+part.task+": skipped"))
		}
		require.ElementsMatch(t, want,
			strings.Fields(p.must("kubectl", "-n", "metallb-system", "get",
				"ipaddresspool,l2advertisement,bgppeer,bgpadvertisement,community", "-o", "name")))
	}
	p.must("kubectl", "-n", "metallb-system", "create", "configmap", "config")
	require.Contains(t, p.try(playbookArgs("-e", `{"metallb_config": {}}`)...).output, "holds the pools of a MetalLB before 0.13")
	require.Equal(t, []string{"deleted ConfigMap config"}, p.run(playbookArgs()...).touched())
	require.Equal(t, `4200000000 ["a","NO_ADVERTISE"] 100`,
		p.must("kubectl", "-n", "metallb-system", "get", "bgppeer/p", "bgpadvertisement/p-external", "bgpadvertisement/p-local",
			"-o", "jsonpath={.items[0].spec.peerASN} {.items[1].spec.communities} {.items[2].spec.localPref}"))
}
