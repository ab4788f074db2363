package addons

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// prepareRole starts the clusters that a role's example needs, and returns the arguments that run it.
func prepareRole(t *testing.T, role, inventory string) (*labtest.Project, *lab.Cluster, []string) {
	p, cluster := labtest.AddOn(t, inventory)
	if role == "kosmos" {
		p.Cluster(t, "member")
		p.Write("inventory/files/control.conf", p.Read("cluster/kubeconfig"))
		p.Write("inventory/files/a.conf", p.Read("member/kubeconfig"))
	}
	p.Write("private.yml",
		"image_registry: mirror.example/site\nimage_pull_secrets: [pull]\nimage_registry_auth: {username: u, password: registry-canary}\n")
	return p, cluster, labtest.PlaybookArgs("-t", role, "-e", "@private.yml")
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
			p, cluster, args := prepareRole(t, role, c.inventory)

			check := p.Run(append(args, "--check", "--diff")...)
			for _, request := range cluster.Requests() {
				require.Contains(t, request, "dryRun=All")
			}
			first := p.Run(args...)
			require.NotEmpty(t, first.Touched())
			require.Equal(t, check.Touched(), first.Touched())
			require.Equal(t, check.Changed, first.Changed)
			require.NotContains(t, check.Output, "registry-canary")
			// The start of any kubeconfig here, in base64, and of its key.
			require.NotRegexp(t, "YXBpVmVyc2lvbjogdjEK|LS0tLS1CRUdJTiB(QUklW|SU0E|FQyB)", check.Output+p.Offline("render", args...))

			versions := p.ResourceVersions()
			requests := len(cluster.Requests())
			require.Contains(t, versions, c.deployment+"=")
			require.Zero(t, p.Run(args...).Changed)
			require.Empty(t, cluster.Requests()[requests:])
			require.Equal(t, versions, p.ResourceVersions())

			p.Must("kubectl", "-n", c.namespace, "set", "image", "deploy/"+c.deployment, "*=drifted:1")
			drift := p.Run(append(args, "--check", "--diff")...)
			require.Regexp(t, `-  +(- )?image: drifted:1`, drift.Output)
			require.Equal(t, []string{"configured Deployment " + c.deployment}, p.Run(args...).Touched())

			checkPrivateRegistry(t, p, args)

			p.Write("absent.hcl", fmt.Sprintf("play \"x\" {\n hosts = \"all\"\n role %q { state = \"absent\" }\n}\n", role))
			for _, line := range p.Run("-i", "inventory", "absent.hcl").Touched() {
				require.Regexp(t, `^(deleted |spared (Namespace|CustomResourceDefinition) )`, line)
			}
			left := p.Must("kubectl", "get", "deploy,ds,sa,secret,svc,clusterrole", "-A", "-l",
				"applyset.kubernetes.io/part-of", "-o", "name")
			require.Empty(t, left)
			if role == "kosmos" {
				require.Empty(t, p.Must("kubectl", "--kubeconfig", "member/kubeconfig", "-n", "kosmos-system",
					"get", "sa,secret", "-o", "name"))
			}
			require.Zero(t, p.Run("-i", "inventory", "absent.hcl").Changed)
		})
	}
}

func checkPrivateRegistry(t *testing.T, p *labtest.Project, args []string) {
	listed := strings.Fields(p.Offline("images", args...))
	pods := 0
	for _, object := range labtest.Documents(t, p.Offline("render", args...)) {
		if object["kind"] == "CustomResourceDefinition" {
			continue
		}
		labtest.EveryField(object, func(key string, v any) {
			if strings.HasSuffix(strings.ToLower(key), "image") || key == "imageRepository" {
				require.Regexp(t, `^mirror\.example/site/`, v)
				require.True(t, key == "imageRepository" || slices.Contains(listed, v.(string)), "runner images lacks %s", v)
			}
			if labtest.Dig(v, "containers") != nil || labtest.Dig(v, "shuffleServer") != nil {
				pods++
				require.Contains(t, labtest.Dig(v, "imagePullSecrets"), map[string]any{"name": "pull"})
				p.Must("kubectl", "-n", labtest.Dig(object, "metadata", "namespace").(string), "get", "secret", "pull")
			}
		})
	}
	require.NotZero(t, pods)
}

func TestEachCombinationOfMetalLBKeys(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "inventory")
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
		p.Write("inventory/group_vars/all/addons.yml", config)
		r := p.Run(labtest.PlaybookArgs("--prune")...)
		for _, part := range parts {
			require.Equal(t, skipped[part.task], slices.Contains(r.Statuses(), "localhost "+part.task+": skipped"))
		}
		require.ElementsMatch(t, want,
			strings.Fields(p.Must("kubectl", "-n", "metallb-system", "get",
				"ipaddresspool,l2advertisement,bgppeer,bgpadvertisement,community", "-o", "name")))
	}
	p.Must("kubectl", "-n", "metallb-system", "create", "configmap", "config")
	require.Contains(t, p.Try(labtest.PlaybookArgs("-e", `{"metallb_config": {}}`)...).Output, "holds the pools of a MetalLB before 0.13")
	require.Equal(t, []string{"deleted ConfigMap config"}, p.Run(labtest.PlaybookArgs()...).Touched())
	require.Equal(t, `4200000000 ["a","NO_ADVERTISE"] 100`,
		p.Must("kubectl", "-n", "metallb-system", "get", "bgppeer/p", "bgpadvertisement/p-external", "bgpadvertisement/p-local",
			"-o", "jsonpath={.items[0].spec.peerASN} {.items[1].spec.communities} {.items[2].spec.localPref}"))
}
