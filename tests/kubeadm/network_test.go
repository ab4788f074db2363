package kubeadm

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const networkAgent = `apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: kube-system}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}}
    spec:
      containers: [{name: agent, image: agent, args: ["{{ .Values.podCidr }}", "{{ .Values.flannel.backend }}"]}]
      volumes: [{name: cni, hostPath: {path: /etc/cni/net.d}}]
`

func TestClusterGetsOneNetworkAndKeepsIt(t *testing.T) {
	t.Parallel()
	repository := serveWithSums(t, map[string]string{
		"/index.yaml": "apiVersion: v1\nentries: {flannel: [{name: flannel, version: v0.28.4, urls: [flannel.tgz]}]}",
		"/flannel.tgz": tarGzipOf(t, map[string]string{
			"flannel/Chart.yaml": "apiVersion: v2\nname: flannel\nversion: v0.28.4\n", "flannel/templates/agent.yaml": networkAgent,
		}),
	})
	p := labtest.NewProject(t)
	p.Env = append(p.Env, "KUBECONFIG="+p.Cluster(t, "cluster").Kubeconfig)
	folderCluster(p, "[kube_control_plane]\ncp1 ip=192.0.2.1\n",
		"{kube_network_plugin: flannel, enable_nodelocaldns: true, flannel_chart_repo_url: '"+repository+"'}")
	run := func(more ...string) labtest.RunResult {
		return p.Run(append(append(labtest.PlaybookArgs(), "--prune"), more...)...)
	}
	agent := func() string {
		return p.Must("kubectl", "get", "daemonset/agent", "-n", "kube-system", "--ignore-not-found", "-o", "jsonpath={..args}")
	}

	p.Write("roots/cp1/net.d/10-own.conflist", "{}")
	assert.Regexp(t, `has a pod network \(.*10-own.conflist\), so flannel is not installed`, run().Output)
	require.NoError(t, os.Remove(p.Path("roots/cp1/net.d/10-own.conflist")))
	p.Write("other.yaml", networkAgent)
	p.Must("kubectl", "create", "-f", "other.yaml")
	assert.Contains(t, run().Output, "has a pod network (the DaemonSet kube-system/agent)")
	p.Must("kubectl", "delete", "-f", "other.yaml")
	p.Write("own.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: default}}")
	assert.Zero(t, run("-e", "kube_cni_manifest="+p.Path("own.yaml")).Changed)

	// The first try fails after the chart, as no node gets ready; the next goes on.
	assert.Equal(t, 2, p.Try(append(labtest.PlaybookArgs(), "-e",
		"kube_wait_ready=true kube_wait_timeout=1s enable_nodelocaldns=false")...).Code)
	assert.NotContains(t, run().Output, "has a pod network")
	installed := `["10.233.64.0/18","vxlan"]`
	assert.Equal(t, installed, agent())
	assert.Contains(t, p.Must("kubectl", "get", "configmap/nodelocaldns", "-n", "kube-system", "-o", "yaml"), "forward . 10.233.0.10")
	assert.Contains(t, p.Read("roots/cp1/etc/runner-kubeadm.yaml"), "clusterDNS:\n- 169.254.25.10")

	for variables, says := range map[string]string{
		"kube_network_plugin=none enable_nodelocaldns=false":                  "",
		"flannel_backend_type=host-gw":                                        "flannel does not run with the inventory's settings",
		"kube_network_plugin=cilium cilium_chart_repo_url=http://127.0.0.1:1": "has a pod network (flannel), so cilium is not installed",
	} {
		r := run("-e", variables)
		assert.Zero(t, r.Changed, variables)
		assert.Contains(t, r.Output, says)
	}
	assert.Equal(t, installed, agent())

	p.Run(append(withParts(p, `role "kubeadm/network" { vars = { _network_update = true } }`), "-e", "flannel_backend_type=host-gw")...)
	assert.Equal(t, `["10.233.64.0/18","host-gw"]`, agent())
}
