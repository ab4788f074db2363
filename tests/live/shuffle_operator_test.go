//go:build live

package live

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Uniffle publishes no images, so these must be in LIVE_IMAGES.
const (
	shuffleController = "registry.example/rss-controller:0.10.0"
	shuffleWebhook    = "registry.example/rss-webhook:0.10.0"
	shuffleServer     = "registry.example/rss-server:0.10.0"

	shuffleServers      = "app=rss-shuffle-server-rss"
	shuffleCoordinators = "app in (rss-coordinator-rss-0, rss-coordinator-rss-1)"
	firstImage          = "{{(index .spec.containers 0).image}}"
	podUID              = "{{.metadata.uid}}"
)

func (p *project) shuffleConf() string {
	return p.kubectl("-n", "rss-system", "get", "configmap/rss-configuration", "-o", `jsonpath={.data.server\.conf}`)
}

func (p *project) requireShuffleGone() {
	require.Empty(p.t, p.kubectl("get", "validatingwebhookconfiguration,mutatingwebhookconfiguration", "-o", "name"))
	p.await("^$", "-n", "rss-system", "get", "rss,pods,statefulsets,deployments,services,secrets", "-o", "name")
	p.kubectl("delete", "namespace", "rss-system", "--timeout=10m")
}

func TestOperatorShuffleService(t *testing.T) {
	c := startProcessCluster(t, "node1")
	c.runPods([]string{shuffleController, shuffleWebhook})
	variables := example(t, "shuffle-service")
	edit := func(oldAndNew ...string) string {
		variables = edited(t, variables, oldAndNew...)
		c.set(variables)
		output := c.apply()
		require.Equal(t, "Running", c.kubectl("-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.status.phase}"))
		return output
	}
	pods := func(selector, template string) []string { return c.readyPods("rss-system", selector, template) }

	edit()
	require.Equal(t, `["WaitingShuffleServer"]`, c.kubectl("-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.metadata.finalizers}"))
	require.Equal(t, slices.Repeat([]string{"container-registry"}, 5), pods("", "{{range .spec.imagePullSecrets}}{{.name}}{{end}}"))
	require.Equal(t, []string{"1000:init-data-dir"},
		pods(shuffleServers, "{{.spec.securityContext.fsGroup}}:{{(index .spec.initContainers 0).name}}"))
	require.Contains(t, c.shuffleConf(), "rss.storage.basePath /data1/rssdata\nrss.storage.type MEMORY_LOCALFILE")
	c.requireConverged()

	t.Log("a server's setting restarts the servers, and only them")
	servers, coordinators := pods(shuffleServers, podUID), pods(shuffleCoordinators, podUID)
	edit("buffer.capacity: 1g", "buffer.capacity: 2g")
	require.Len(t, pods(shuffleServers, podUID), 1)
	require.NotEqual(t, servers, pods(shuffleServers, podUID))
	require.Equal(t, coordinators, pods(shuffleCoordinators, podUID))
	require.Regexp(t, "(?s)rss.coordinator.quorum .*rss.server.buffer.capacity 2g", c.shuffleConf())
	c.requireConverged()

	t.Log("the controller writes its lines to a ConfigMap that was made anew")
	c.kubectl("-n", "rss-system", "delete", "configmap/rss-configuration")
	edit()
	require.Contains(t, c.shuffleConf(), "rss.rpc.server.port 19997")

	t.Log("an image, and counts")
	c.addNode("node2")
	c.addNode("node3")
	edit("rss-server:0.10.0", "rss-server:second", "replicas: 1", "replicas: 3")
	require.Equal(t, slices.Repeat([]string{"registry.example/rss-server:second"}, 5),
		append(pods(shuffleServers, firstImage), pods(shuffleCoordinators, firstImage)...))
	edit("replicas: 3", "replicas: 2", "rpcNodePort: [30001, 30011]", "count: 1", "httpNodePort: [30002, 30012]", "")
	require.Len(t, pods(shuffleServers, podUID), 2)
	require.Equal(t, "deployment.apps/rss-coordinator-rss-0 service/rss-coordinator-rss-0-headless", strings.Join(
		regexp.MustCompile(`\S+/rss-coordinator\S+`).FindAllString(c.kubectl("-n", "rss-system", "get", "deploy,svc", "-o", "name"), -1), " "))
	c.requireConverged()

	t.Log("the other strategies")
	output := edit("rss-server:second", "rss-server:third", "{type: FullUpgrade}", "{type: PartitionUpgrade, partition: 1}")
	require.Equal(t, []string{"registry.example/rss-server:second", "registry.example/rss-server:third"}, pods(shuffleServers, firstImage))
	require.Contains(t, output, "1 of the shuffle servers run an older pod template")
	c.requireConverged()
	servers = pods(shuffleServers, podUID)
	output = edit("{type: PartitionUpgrade, partition: 1}", "{type: FullRestart}")
	require.Len(t, pods(shuffleServers, podUID), 2)
	require.NotContains(t, servers, pods(shuffleServers, podUID)[0])
	require.Contains(t, output, "which FullRestart leaves as it is")
	edit("rss-server:third", "rss-server:fourth", "{type: FullRestart}", "{type: SpecificUpgrade, specificNames: [rss-shuffle-server-rss-0]}")
	require.Equal(t, "registry.example/rss-server:fourth", pods(shuffleServers, firstImage)[0])
	c.requireConverged()

	t.Log("an upgrade that cannot end, and the way out that the run gives")
	variables = edited(t, variables, "{type: SpecificUpgrade, specificNames: [rss-shuffle-server-rss-0]}", "{type: FullUpgrade}")
	c.set(edited(t, variables, "rss-server:fourth\n    replicas", "rss-server"+missingTag+"\n    replicas"))
	require.Contains(t, c.fail("-e", "kube_wait_timeout=20s"), "ImagePullBackOff")
	c.set(variables)
	advice := regexp.MustCompile(`kubectl (patch .*) '(.*)'`).FindStringSubmatch(c.fail("-e", "kube_wait_timeout=2s"))
	require.NotNil(t, advice)
	c.kubectl(append(strings.Fields(advice[1]), advice[2])...)
	edit()
	require.Equal(t, slices.Repeat([]string{"registry.example/rss-server:fourth"}, 2), pods(shuffleServers, firstImage))

	c.requireNothingForbidden()
	c.uninstall("shuffle-service")
	c.requireShuffleGone()
}
