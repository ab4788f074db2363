//go:build live

package live

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// Uniffle publishes no images, so these must be in LIVE_IMAGES.
const (
	shuffleController = "registry.example/rss-controller:0.10.0"
	shuffleWebhook    = "registry.example/rss-webhook:0.10.0"
	shuffleServer     = "registry.example/rss-server:0.10.0"
)

const (
	shuffleServers      = "app=rss-shuffle-server-rss"
	shuffleCoordinators = "app in (rss-coordinator-rss-0, rss-coordinator-rss-1)"
)

// serveShuffleExample returns the example's variables, and sees to its images. Uniffle's pods always pull theirs, so it takes a registry.
func (c *cluster) serveShuffleExample() string {
	c.startOpenRegistry()
	c.push(shuffleServer, "second", "third")
	c.loadImages(shuffleController, shuffleWebhook)
	c.standIn("busybox:latest", "prom/statsd-exporter:v0.28.0")
	return edited(c.T, example(c.T, "shuffle-service"), "name: exporter", "name: exporter, "+idleCommand) + mirrorOf("registry.example")
}

func (c *cluster) shuffleConf() string {
	return c.Kubectl("-n", "rss-system", "get", "configmap/rss-configuration", "-o", `jsonpath={.data.server\.conf}`)
}

func (c *cluster) requireShuffleGone() {
	c.T.Helper()
	require.NotContains(c.T, c.Kubectl("get", "validatingwebhookconfiguration,mutatingwebhookconfiguration", "-o", "name"), "rss")
	c.Await("^$", "-n", "rss-system", "get", "rss,pods,statefulsets,deployments,services,secrets", "-o", "name")
	c.Kubectl("delete", "namespace", "rss-system", "--timeout=5m")
}

// shuffleCluster runs the example, on two nodes.
type shuffleCluster struct {
	*cluster
	variables string
}

func startShuffleCluster(t *testing.T, oldAndNew ...string) *shuffleCluster {
	c := &shuffleCluster{cluster: bareCluster(labtest.NewSite(t), 1, 2)}
	c.bootNeighbor()
	c.variables = edited(t, c.serveShuffleExample(), oldAndNew...)
	c.SetVariables(c.variables)
	c.create()
	return c
}

func (c *shuffleCluster) edit(oldAndNew ...string) (output string) {
	c.T.Helper()
	c.variables = edited(c.T, c.variables, oldAndNew...)
	c.SetVariables(c.variables)
	output = c.apply()
	require.Equal(c.T, "Running", c.Kubectl("-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.status.phase}"))
	return output
}

func (c *shuffleCluster) pods(selector, template string) []string {
	return c.readyPods("rss-system", selector, template)
}

func TestShuffleService(t *testing.T) {
	c := startShuffleCluster(t)
	require.Equal(t, `["WaitingShuffleServer"]`, c.Kubectl("-n", "rss-system", "get", "rss/rss", "-o", "jsonpath={.metadata.finalizers}"))
	require.Equal(t, slices.Repeat([]string{"container-registry"}, 5), c.pods("", "{{range .spec.imagePullSecrets}}{{.name}}{{end}}"))
	require.Equal(t, []string{"1000:init-data-dir"},
		c.pods(shuffleServers, "{{.spec.securityContext.fsGroup}}:{{(index .spec.initContainers 0).name}}"))
	require.Contains(t, c.shuffleConf(), "rss.storage.basePath /data1/rssdata\nrss.storage.type MEMORY_LOCALFILE")
	c.requireConverged()

	t.Log("A server's setting restarts the servers, and only them")
	servers := c.pods(shuffleServers, podUID)
	coordinators := c.pods(shuffleCoordinators, podUID)
	c.edit("buffer.capacity: 1g", "buffer.capacity: 2g")
	require.Len(t, c.pods(shuffleServers, podUID), 1)
	require.NotEqual(t, servers, c.pods(shuffleServers, podUID))
	require.Equal(t, coordinators, c.pods(shuffleCoordinators, podUID))
	require.Regexp(t, "(?s)rss.coordinator.quorum .*rss.server.buffer.capacity 2g", c.shuffleConf())
	c.requireConverged()

	t.Log("The controller writes its lines to a ConfigMap that was made anew")
	c.Kubectl("-n", "rss-system", "delete", "configmap/rss-configuration")
	c.edit()
	require.Contains(t, c.shuffleConf(), "rss.rpc.server.port 19997")

	t.Log("An image, and counts")
	c.edit("rss-server:0.10.0", "rss-server:second", "replicas: 1", "replicas: 2")
	require.Equal(t, slices.Repeat([]string{"registry.example/rss-server:second"}, 4),
		slices.Concat(c.pods(shuffleServers, firstImage), c.pods(shuffleCoordinators, firstImage)))
	c.edit("replicas: 2", "replicas: 1", "rpcNodePort: [30001, 30011]", "count: 1", "httpNodePort: [30002, 30012]", "")
	require.Len(t, c.pods(shuffleServers, podUID), 1)
	left := regexp.MustCompile(`\S+/rss-coordinator\S+`).FindAllString(c.Kubectl("-n", "rss-system", "get", "deploy,svc", "-o", "name"), -1)
	require.Equal(t, []string{"deployment.apps/rss-coordinator-rss-0", "service/rss-coordinator-rss-0-headless"}, left)
	c.requireConverged()

	c.requireNothingForbidden("rss-system", "app in (rss-controller, rss-webhook)")
	c.uninstall("shuffle-service")
	c.requireShuffleGone()
}

func TestShuffleStrategies(t *testing.T) {
	const (
		full      = "{type: FullUpgrade}"
		partition = "{type: PartitionUpgrade, partition: 1}"
		restart   = "{type: FullRestart}"
		specific  = "{type: SpecificUpgrade, specificNames: [rss-shuffle-server-rss-0]}"
	)
	c := startShuffleCluster(t, "replicas: 1", "replicas: 2")
	output := c.edit("rss-server:0.10.0\n    replicas", "rss-server:second\n    replicas", full, partition)
	require.Equal(t, []string{shuffleServer, "registry.example/rss-server:second"}, c.pods(shuffleServers, firstImage))
	require.Contains(t, output, "1 of the shuffle servers run an older pod template")
	c.requireConverged()

	servers := c.pods(shuffleServers, podUID)
	output = c.edit(partition, restart)
	require.Len(t, c.pods(shuffleServers, podUID), 2)
	require.NotContains(t, servers, c.pods(shuffleServers, podUID)[0])
	require.Contains(t, output, "which FullRestart leaves as it is")

	c.edit("rss-server:second", "rss-server:third", restart, specific)
	require.Equal(t, "registry.example/rss-server:third", c.pods(shuffleServers, firstImage)[0])
	c.requireConverged()

	t.Log("An upgrade that cannot end, and the way out that the run gives")
	c.variables = edited(t, c.variables, specific, full)
	c.SetVariables(edited(t, c.variables, "rss-server:third", "rss-server:missing"))
	require.Regexp(t, "ImagePullBackOff|ErrImagePull", c.fail("-e", "kube_wait_timeout=60s"))
	c.SetVariables(c.variables)
	advice := regexp.MustCompile(`kubectl (patch .*) '(.*)'`).FindStringSubmatch(c.fail("-e", "kube_wait_timeout=2s"))
	require.NotNil(t, advice)
	c.Kubectl(append(strings.Fields(advice[1]), advice[2])...)
	c.edit()
	require.Equal(t, slices.Repeat([]string{"registry.example/rss-server:third"}, 2), c.pods(shuffleServers, firstImage))
}
