//go:build live

package live

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// inJava returns a script that runs another in the /proc folder of each Java with that main class.
func inJava(class, script string) string {
	return `for pid in $(pgrep -f '[o]rg.apache.uniffle.` + class + ` --conf'); do cd /proc/$pid; ` + script + `; done`
}

// TestShufflePods pulls all five pods from a registry that wants a login, and sees what reaches Java.
func TestShufflePods(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1)
	c.SetVariables(mirrorOf(registry))
	c.create()
	c.bootNeighbor()
	c.startPrivateRegistry()
	for _, image := range []string{shuffleController, shuffleWebhook, shuffleServer} {
		c.push(image)
	}
	variables := edited(t, example(t, "shuffle-service"),
		"sidecarContainers:\n      - {name: exporter, image: \"prom/statsd-exporter:v0.28.0\"}", "initContainerImage: "+shuffleServer,
		"replicas: 1", "xmxSize: 512M\n    replicas: 1")
	variables += fmt.Sprintf("image_registry: %s\nimage_pull_secrets: [container-registry]\n", registry)
	variables += fmt.Sprintf("image_registry_auth: {username: %s, password: %s}\n", registryUser, registryPassword)
	c.SetVariables(variables)
	c.apply("-t", "shuffle-service")

	const server, conf = "server.ShuffleServer", "/data/rssadmin/rss/conf/server.conf"
	node := c.nodes[0]
	c.AwaitOn(node, `-Xmx512M .* --conf `+conf, inJava(server, `tr '\0' ' ' <cmdline`))
	c.AwaitOn(node, `(?s)app.expired 60000.*app.expired 60000`,
		inJava("coordinator.CoordinatorServer", "cat root/data/rssadmin/rss/conf/coordinator.conf"))
	c.AwaitOn(node, `(?s)quorum rss-coordinator-rss-0-headless.*capacity 1g.*basePath /data1/rssdata.*MEMORY_LOCALFILE`,
		inJava(server, "cat root"+conf))
	c.AwaitOn(node, `^1000$`, inJava(server, "stat -c %u ."))
	require.Equal(t, "1000\n1000", c.On(node, "stat -c %u /data/rss /data/logs/rss/rss-shuffle-server-rss/shuffle_server.out"))
	// The start script looks for the port every ten seconds, and ends the container if nothing listens.
	c.Await("is alive", "-n", "rss-system", "logs", "rss-shuffle-server-rss-0")
	c.RequireUnchanged("-t", "shuffle-service", clusterPlaybook())

	before := c.AwaitOn(node, `^\d+$`, inJava(server, "echo $pid"))
	c.SetVariables(edited(t, variables, "capacity: 1g", "capacity: 300m"))
	c.apply("-t", "shuffle-service")
	after := c.AwaitOn(node, `capacity 300m`, inJava(server, "echo pid $pid,; cat root"+conf))
	require.NotContains(t, after, "pid "+before+",")

	c.uninstall("shuffle-service")
	c.requireShuffleGone()
}
