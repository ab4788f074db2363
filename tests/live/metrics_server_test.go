//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const metricsServer = "metrics_server_enabled: true\n"

func testMetricsServer(t *testing.T, c *cluster) {
	c.SetVariables(metricsServer)
	c.loadImages(c.images()...)
	c.apply()
	c.requireMetrics()
	c.Await(`coredns`, "top", "pods", "-n", "kube-system")
	c.requireConverged()

	t.Log("An edit reaches the pods")
	c.tagEdited("metrics-server")
	c.SetVariables(metricsServer + "metrics_server_replicas: 2\nmetrics_server_metric_resolution: 20s\nmetrics_server_image_tag: edited\n")
	c.apply()
	c.requireMetrics()
	c.Await(`^(true \S+:edited .*--metric-resolution=20s.*\n?){2}$`,
		"-n", "kube-system", "get", "pods", "-l", "k8s-app=metrics-server", podSummary)
	c.requireConverged()

	t.Log("Nothing that blocks the cluster is left")
	c.uninstall("metrics-server")
	c.requireMetricsServerGone()
}

// requireMetrics does not wait, since the run has.
func (c *cluster) requireMetrics() {
	c.T.Helper()
	require.Regexp(c.T, `(?m)^node\d +\d+m +\d+% +[1-9]\d*Mi`, c.Kubectl("top", "nodes", "--no-headers"))
}

// requireMetricsServerGone sees that no API is left without a server, which would keep Namespaces from being deleted.
func (c *cluster) requireMetricsServerGone() {
	c.T.Helper()
	require.NotContains(c.T, c.Kubectl("get", "apiservices,pdb", "-A", "-o", "name"), "metrics")
	c.Await(`^$`, "-n", "kube-system", "get", "pods", "-l", "k8s-app=metrics-server", "-o", "name")
	c.Kubectl("create", "namespace", "short-lived")
	c.Kubectl("delete", "namespace", "short-lived", "--timeout=5m")
}
