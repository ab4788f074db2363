//go:build live

package live

import (
	"strings"

	"github.com/stretchr/testify/require"
)

const hookJob = `apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migrate, image: ` + busybox +
	`, command: [busybox, sh, -c, "echo revision {{ .Release.Revision }}; exit {{ .Values.status }}"]}
`

const hookPlay = `play "Chart" {
  hosts = "kube_control_plane[0]"
  task "Install" {
    helm {
      name              = "hooked"
      chart_ref         = "${playbook_dir}/chart"
      release_namespace = "default"
      values            = { status = status }
    }
  }
}
`

// runHookJob sees that a chart's objects wait for the pod of its hook, and stay as they were if that fails.
func (c *cluster) runHookJob() {
	c.useLastNode()
	c.write("chart/Chart.yaml", "apiVersion: v2\nname: hooked\nversion: 1.0.0\n")
	c.write("chart/templates/job.yaml", hookJob)
	c.write("chart/templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hooked}\ndata: {status: '{{ .Values.status }}'}\n")
	c.write("chart.hcl", hookPlay)
	c.run("-e", "status=0", "chart.hcl")
	require.Equal(c.t, "revision 1", c.kubectl("logs", "job/migrate"))
	_, changed := c.run("-e", "status=0", "chart.hcl")
	require.False(c.t, changed)

	out, err := c.command(runnerProgram, "-i", "inventory", "-e", "status=1", "chart.hcl").CombinedOutput()
	require.ErrorContains(c.t, err, "exit status 2", "%s", out)
	require.Equal(c.t, "revision 2", c.kubectl("logs", "job/migrate"))
	require.Equal(c.t, "0", c.kubectl("get", "configmap/hooked", "-o", "jsonpath={.data.status}"))
}

// uninstallMetricsServer sees that no API is left without a server, which would keep Namespaces from being deleted.
func (c *cluster) uninstallMetricsServer() {
	c.useLastNode()
	c.set(newSettings + kubeVIP + liveMetricsServer)
	for _, image := range c.images() {
		if strings.Contains(image, "metrics-server") {
			c.loadImagesInto(c.neighbor, image)
		}
	}
	c.apply("-t", "metrics-server")
	require.Regexp(c.t, `^node2 +\d+m`, c.kubectl("top", "nodes", "--no-headers"))
	require.Len(c.t, c.status().Roles, 2)
	c.uninstall("metrics-server")
	c.set(newSettings + kubeVIP)
	c.requireMetricsServerGone()
}
