//go:build live

package live

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// TestPlaybookHooks makes a cluster with the example's hooks, and joins a worker in a later run.
func TestPlaybookHooks(t *testing.T) {
	c := bareCluster(labtest.NewSite(t), 1, 2)
	first, second := c.nodes[0], c.nodes[1]
	playbook := filepath.Join(lab.Root(), "examples/hooks/cluster.hcl")
	c.Write("inventory/files/cni.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cni, namespace: kube-system}\n")
	c.SetVariables("kube_cni_manifest: files/cni.yaml\n")
	c.SetHosts(c.nodes[:1], nil)
	c.Run(playbook)
	c.UseAPIServer(first)
	c.Kubectl("-n", "kube-system", "get", "configmap/cni")

	const joinToken = `\b[a-z0-9]{6}\.[a-z0-9]{16}\b`
	c.SetHosts(c.nodes[:1], c.nodes[1:])
	require.NotRegexp(t, joinToken, c.Run("--diff", playbook))
	require.Equal(t, "pre_init\npre_guest\npost_install", c.On(first, "cat /var/log/cluster-hooks.log"))
	require.Equal(t, "pre_join\npost_join", c.On(second, "cat /var/log/cluster-hooks.log"))
	c.RequireUnchanged(playbook)

	t.Log("A user who cannot read admin.conf reaches the cluster through sudo")
	c.On(first, "useradd -m bob; cp -r /root/.ssh ~bob; chown -R bob ~bob; echo 'bob ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/bob")
	output := c.apply("-t", "metrics-server", "--check", "-e", "ansible_user=bob metrics_server_enabled=true")
	require.Contains(t, output, "admin.conf on node1")
}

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
        - name: migrate
          image: ` + lab.BusyBoxImage + `
          command: [sh, -c, "echo revision {{ .Release.Revision }}; exit {{ .Values.status }}"]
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

// testChartHooks sees that a chart's objects wait for the pod of its hook, and stay as they were if that fails.
func testChartHooks(t *testing.T, c *cluster) {
	c.Write("chart/Chart.yaml", "apiVersion: v2\nname: hooked\nversion: 1.0.0\n")
	c.Write("chart/templates/job.yaml", hookJob)
	c.Write("chart/templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: hooked}\ndata: {status: '{{ .Values.status }}'}\n")
	c.Write("chart.hcl", hookPlay)
	c.Run("-e", "status=0", "chart.hcl")
	require.Equal(t, "revision 1", c.Kubectl("logs", "job/migrate"))
	c.RequireUnchanged("-e", "status=0", "chart.hcl")

	_, exitCode := c.Try("-e", "status=1", "chart.hcl")
	require.Equal(t, 2, exitCode)
	require.Equal(t, "revision 2", c.Kubectl("logs", "job/migrate"))
	require.Equal(t, "0", c.Kubectl("get", "configmap/hooked", "-o", "jsonpath={.data.status}"))
}
