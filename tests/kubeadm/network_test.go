package tests

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
	p := newProject(t)
	p.env = append(p.env, "KUBECONFIG="+p.cluster(t, "cluster").Kubeconfig)
	p.folderCluster("[kube_control_plane]\ncp1 ip=192.0.2.1\n",
		"{kube_network_plugin: flannel, enable_nodelocaldns: true, flannel_chart_repo_url: '"+repository+"'}")
	run := func(more ...string) runResult { return p.run(append(append(playbookArgs(), "--prune"), more...)...) }
	agent := func() string {
		return p.must("kubectl", "get", "daemonset/agent", "-n", "kube-system", "--ignore-not-found", "-o", "jsonpath={..args}")
	}

	p.write("roots/cp1/net.d/10-own.conflist", "{}")
	assert.Regexp(t, `has a pod network \(.*10-own.conflist\), so flannel is not installed`, run().output)
	require.NoError(t, os.Remove(p.path("roots/cp1/net.d/10-own.conflist")))
	p.write("other.yaml", networkAgent)
	p.must("kubectl", "create", "-f", "other.yaml")
	assert.Contains(t, run().output, "has a pod network (the DaemonSet kube-system/agent)")
	p.must("kubectl", "delete", "-f", "other.yaml")
	p.write("own.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: own, namespace: default}}")
	assert.Zero(t, run("-e", "kube_cni_manifest="+p.path("own.yaml")).changed)

	// The first try fails after the chart, as no node gets ready; the next goes on.
	assert.Equal(t, 2, p.try(append(playbookArgs(), "-e", "kube_wait_ready=true kube_wait_timeout=1s enable_nodelocaldns=false")...).code)
	assert.NotContains(t, run().output, "has a pod network")
	installed := `["10.233.64.0/18","vxlan"]`
	assert.Equal(t, installed, agent())
	assert.Contains(t, p.must("kubectl", "get", "configmap/nodelocaldns", "-n", "kube-system", "-o", "yaml"), "forward . 10.233.0.10")
	assert.Contains(t, p.read("roots/cp1/etc/runner-kubeadm.yaml"), "clusterDNS:\n- 169.254.25.10")

	for variables, says := range map[string]string{
		"kube_network_plugin=none enable_nodelocaldns=false":                  "",
		"flannel_backend_type=host-gw":                                        "flannel does not run with the inventory's settings",
		"kube_network_plugin=cilium cilium_chart_repo_url=http://127.0.0.1:1": "has a pod network (flannel), so cilium is not installed",
	} {
		r := run("-e", variables)
		assert.Zero(t, r.changed, variables)
		assert.Contains(t, r.output, says)
	}
	assert.Equal(t, installed, agent())

	p.run(append(p.withParts(`role "kubeadm/network" { vars = { _network_update = true } }`), "-e", "flannel_backend_type=host-gw")...)
	assert.Equal(t, `["10.233.64.0/18","host-gw"]`, agent())
}
