//go:build live

package live

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// TestMainJob has the container image take bare hosts to a cluster with three add-ons in one run, edit those, and uninstall them.
func TestMainJob(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	c.bootNeighbor()
	c.On(c.neighbor, startRouter)
	variables := metalLB + metricsServer + c.serveShuffleExample()
	c.SetVariables(variables)
	c.loadImages(c.images()...)
	runInImage := c.buildContainer()

	runInImage("cluster.hcl")
	c.UseAPIServer(c.nodes[0])
	c.requireMetrics()
	c.startWebServers()
	near := c.expose("near", "")
	routed := c.expose("routed", "metallb.io/address-pool: routed")
	c.awaitAnswer(near)
	c.awaitAnswer(routed)
	require.Len(t, c.readyPods("rss-system", shuffleServers, podUID), 1)
	require.Len(t, c.readyPods("rss-system", shuffleCoordinators, podUID), 2)
	c.Await("is alive", "-n", "rss-system", "logs", "rss-shuffle-server-rss-0", "-c", "rss-shuffle-server")
	runInImage("--detailed-exitcode", "cluster.hcl")
	c.requireConverged()

	t.Log("An edit of each")
	servers := c.readyPods("rss-system", shuffleServers, podUID)
	c.SetVariables(edited(t, variables, "64512:100", "64512:200", "capacity: 1g", "capacity: 2g") + "metrics_server_metric_resolution: 20s\n")
	runInImage("cluster.hcl")
	c.awaitRoute(routed+"/32", `community: \(64512,200\)`)
	c.Await(`^true .*--metric-resolution=20s.*$`, "-n", "kube-system", "get", "pods", "-l", "k8s-app=metrics-server", podSummary)
	require.Contains(t, c.shuffleConf(), "rss.server.buffer.capacity 2g")
	require.NotEqual(t, servers, c.readyPods("rss-system", shuffleServers, podUID))
	c.requireConverged()

	t.Log("Nothing that blocks the cluster is left")
	c.Write("uninstall.hcl", uninstallPlay("shuffle-service", "metrics-server", "metallb"))
	runInImage(c.Path("uninstall.hcl"))
	c.requireShuffleGone()
	c.requireMetricsServerGone()
	c.requireMetalLBGone()
}

// buildContainer builds the project's Dockerfile, and returns a function that runs it as its own user, on the nodes' network.
// The container sees the project and Kubernetes' programs at their own paths, read-only.
func (c *cluster) buildContainer() func(args ...string) {
	store := lab.ImageStore(c.T.TempDir())
	require.NoError(c.T, store.BuildRunner("runner"))
	container, err := store.Buildah("from", "--pull-never", "runner")
	require.NoError(c.T, err)
	programs := lab.KubernetesDir(lab.CurrentKubernetes)
	run := []string{
		"run", "-v", c.Path("") + ":" + c.Path("") + ":ro", "-v", programs + ":" + programs + ":ro",
		container, "--", "/runner", "-i", c.Path("inventory"),
	}
	return func(args ...string) {
		c.T.Helper()
		require.NoError(c.T, exec.Command("chown", "-R", "65532", c.Path("")).Run())
		buildah := store.Command(slices.Concat(run, args)...)
		cmd := c.Command(buildah.Path, buildah.Args[1:]...)
		cmd.Env = buildah.Env
		cmd.Stdout = c.T.Output()
		cmd.Stderr = cmd.Stdout
		require.NoError(c.T, cmd.Run(), "runner %s, in the image", strings.Join(args, " "))
	}
}
