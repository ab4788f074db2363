//go:build cluster && recovery

package cluster

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// newLife boots the control planes and node4, the worker.
func newLife(t *testing.T, controlPlanes ...int) *life {
	l := &life{Site: labtest.NewSite(t)}
	l.controlPlanes = l.Boot(controlPlanes...)
	l.worker = l.Boot(4)[0]
	l.writeInventory(lab.CurrentKubernetes)
	t.Cleanup(func() {
		if t.Failed() {
			showLogs(l.Site, l.nodes())
		}
	})
	return l
}

// With EARLIER_RUNNER, the cluster is one that this binary has made: a release that installed no balancer by default.
func TestBalancersComeWithAnUpgrade(t *testing.T) {
	l := newLife(t, 1, 2, 3)
	if earlier := os.Getenv("EARLIER_RUNNER"); earlier != "" {
		out, err := l.Command(earlier, "builtin:cluster.hcl", "-i", "inventory").CombinedOutput()
		require.NoError(t, err, "%s", out)
	} else {
		l.Run("builtin:cluster.hcl", "-e", "loadbalancer_apiserver_localhost=false")
	}
	l.UseAPIServer(l.controlPlanes[1])
	l.Await("^True True True True$", "get", "nodes", "-o", readiness)
	assert.Contains(t, l.RequireUnchanged("builtin:cluster.hcl"), "node4 has no local balancer")

	l.awaitHealth()
	l.Run("builtin:upgrade-cluster.hcl")
	assert.NotContains(t, l.RequireUnchanged("builtin:cluster.hcl"), "Warning")
	l.Kubectl("-n", "kube-system", "rollout", "status", "daemonset/kube-proxy")

	require.NoError(t, l.controlPlanes[0].PullPlug())
	l.awaitNewPod("without-node1")
	l.Create(service)
	l.AwaitOn(l.worker, "^ok$", askService)
}

// This follows the manual's three steps.
func TestRestoreOntoNewHosts(t *testing.T) {
	l := newLife(t, 1)
	l.SetVariables("kube_encrypt_secret_data: true")
	l.Run("builtin:cluster.hcl")
	l.UseAPIServer(l.controlPlanes[0])
	l.Kubectl("create", "secret", "generic", "precious", "--from-literal=key=kept")
	l.Run("builtin:backup-etcd.hcl", "-e", "etcd_backup_file=saved.tar.gz")
	require.NoError(t, l.controlPlanes[0].Remove())
	l.controlPlanes = l.Boot(1)

	restore := []string{"builtin:restore-etcd.hcl", "-e", "etcd_backup_file=saved.tar.gz confirm=true"}
	out, code := l.Try(restore...)
	require.Equal(t, 2, code)
	require.Contains(t, out, "now has the backup's keys")
	l.Run("builtin:cluster.hcl", "-l", "kube_control_plane")
	l.Run(restore...)

	assert.Equal(t, "kept", l.Kubectl("get", "secret", "precious", "-o", "go-template={{.data.key | base64decode}}"),
		"with the login from before the loss")
	l.awaitNewPod("after-restore")
	l.awaitHealth()
	l.RequireUnchanged("builtin:cluster.hcl")
}

const expireCertificates = `printf 'apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n' >/root/short.yaml
printf 'kubernetesVersion: v` + lab.CurrentKubernetes + `\ncertificateValidityPeriod: 1s\n' >>/root/short.yaml
/usr/local/bin/kubeadm certs renew all --config /root/short.yaml`

func TestRenewExpiredCertificates(t *testing.T) {
	l := newLife(t, 1, 2, 3)
	l.Run("builtin:cluster.hcl")
	for _, node := range l.controlPlanes {
		l.On(node, expireCertificates)
	}
	// Connections that are open outlive their certificates.
	for _, node := range l.controlPlanes {
		require.NoError(t, node.PullPlug())
		require.NoError(t, node.BootAgain())
	}
	out, code := l.Try("status")
	require.Equal(t, 2, code)
	assert.Contains(t, out, "expired")

	l.Run("builtin:renew-certificates.hcl")
	l.UseAPIServer(l.controlPlanes[0])
	l.awaitNewPod("after-renewal")
	l.awaitHealth()
}
