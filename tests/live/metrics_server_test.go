//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// An emulated pod answers late, and cannot start on a tenth of a core.
const liveMetricsServer = `
metrics_server_enabled: true
metrics_server_limits_cpu: "2"
kube_patches:
  - target: {kind: Deployment, name: metrics-server}
    patch: ` + patientProbes + "\n"

func TestMetricsServer(t *testing.T) {
	c := startCluster(t)
	requireMetrics := func() {
		t.Helper()
		require.Regexp(t, `^node1 +\d+m +\d+% +[1-9]\d*Mi`, c.kubectl("top", "nodes", "--no-headers"))
	}
	c.set(liveMetricsServer)
	c.loadImages(c.images()...)
	c.apply()
	requireMetrics()
	c.await(`coredns`, "top", "pods", "-n", "kube-system")
	c.requireConverged()

	t.Log("An edit reaches the pods")
	c.set(liveMetricsServer + "metrics_server_replicas: 2\nmetrics_server_metric_resolution: 20s\n" +
		c.retag("metrics_server_image_tag", "metrics-server"))
	c.apply()
	requireMetrics()
	c.await(`^(true \S+:edited .*--metric-resolution=20s.*\n?){2}$`, "-n", "kube-system", "get", "pods", "-l",
		"k8s-app=metrics-server", podSummary)
	c.requireConverged()

	t.Log("Nothing that blocks the cluster is left")
	c.uninstall("metrics-server")
	c.requireMetricsServerGone()
}

func (c *cluster) requireMetricsServerGone() {
	require.NotContains(c.t, c.kubectl("get", "apiservices,pdb", "-A", "-o", "name"), "metrics")
	c.await(`^$`, "-n", "kube-system", "get", "pods", "-l", "k8s-app=metrics-server", "-o", "name")
	c.kubectl("create", "namespace", "short-lived")
	c.kubectl("delete", "namespace", "short-lived", "--timeout=10m")
}
