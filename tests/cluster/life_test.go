//go:build cluster

package cluster

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

const readiness = `jsonpath={.items[*].status.conditions[?(@.type=="Ready")].status}`

// life is one cluster, as the stages leave it to each other.
type life struct {
	*labtest.Site
	controlPlanes []*lab.Node
	worker        *lab.Node
	// endpoint is the line of the inventory that names it, once it has moved.
	endpoint string
}

func (l *life) nodes() []*lab.Node { return append(slices.Clone(l.controlPlanes), l.worker) }

func (l *life) writeInventory(version string) {
	l.SetHosts(l.controlPlanes, []*lab.Node{l.worker})
	l.SetVariables("kube_version: " + version + "\n" + l.endpoint)
}

// TestLife sets no variable that a user would not have to.
func TestLife(t *testing.T) {
	site := labtest.NewSite(t)
	nodes := site.Boot(1, 2, 3, 4)
	l := &life{controlPlanes: nodes[:3], worker: nodes[3]}
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"create", l.create}, {"lose a control plane", l.loseControlPlane}, {"replace it", l.replaceControlPlane},
		{"upgrade", l.upgrade}, {"restore", l.restore}, {"renew", l.renew}, {"reset", l.reset},
	} {
		passed := t.Run(stage.name, func(t *testing.T) {
			l.Site = site.For(t)
			stage.run(t)
		})
		if !passed {
			showLogs(site, l.nodes())
			return
		}
	}
}

func (l *life) create(t *testing.T) {
	l.writeInventory(lab.PreviousKubernetes)
	l.Run("builtin:cluster.hcl")
	l.UseAPIServer(l.controlPlanes[1])
	assert.Equal(t, "True True True True", l.Kubectl("get", "nodes", "-o", readiness))
	assert.Contains(t, l.On(l.worker, "grep server: /etc/kubernetes/kubelet.conf"), "127.0.0.1", "the local balancer")
	assert.NotContains(t, l.RequireUnchanged("builtin:cluster.hcl"), "does not run with")
	l.Create(service)
	l.Await("^2$", "get", "deployment/web", "-o", "jsonpath={.status.readyReplicas}")
	assert.Contains(t, l.awaitHealth(), "the endpoint rests on node1")
}

// awaitHealth returns what status prints. On a busy machine, a controller may have lost its lease and be starting again.
func (l *life) awaitHealth() string {
	return l.Eventually("The cluster is healthy", func() (string, error) {
		out, err := l.Command("runner", "status", "-i", "inventory").CombinedOutput()
		return string(out), err
	})
}

// awaitNewPod shows that the scheduler and the worker's kubelet reach an API server.
func (l *life) awaitNewPod(name string) {
	l.Await("created", "run", name, "--image", lab.BusyBoxImage, "--restart=Never", "--command", "--", "true")
	l.Await("^Succeeded node4$", "get", "pod", name, "-o", "jsonpath={.status.phase} {.spec.nodeName}")
}

// loseControlPlane loses the one that is the endpoint too.
func (l *life) loseControlPlane(t *testing.T) {
	require.NoError(t, l.controlPlanes[0].PullPlug())
	l.awaitNewPod("without-node1")

	out, code := l.Try("status")
	assert.Equal(t, 4, code)
	assert.Regexp(t, `(?s)node4 +ready.*node1 +NOT HEALTHY.*endpoint, https://192.0.2.1:6443, does not answer`, out)

	l.Run("builtin:backup-etcd.hcl", "-e", "etcd_backup_file=without-node1.tar.gz")
	assert.FileExists(t, l.Path("without-node1.tar.gz"))

	out, code = l.Try("builtin:cluster.hcl")
	assert.Equal(t, 4, code)
	assert.Regexp(t, `node4 .*changed=0 .*failed=0`, out)
	assert.Contains(t, out, "its endpoint, https://192.0.2.1:6443, does not answer")

	out, code = l.Try("builtin:upgrade-cluster.hcl")
	assert.Equal(t, 4, code)
	assert.NotContains(t, out, "Look at the host", "the run ends with the first task")

	out, code = l.Try("builtin:remove-node.hcl", "-e", "node=node2 confirm=true")
	assert.Equal(t, 2, code)
	assert.Contains(t, out, "only 1 of the 2 other members are healthy")
}

// replaceControlPlane follows the manual.
func (l *life) replaceControlPlane(t *testing.T) {
	l.endpoint = "kube_control_plane_endpoint: 192.0.2.2:6443"
	l.writeInventory(lab.PreviousKubernetes)
	l.Run("builtin:move-endpoint.hcl", "-l", "!node1")
	l.Await("^Unknown ", "get", "nodes", "-o", readiness)
	l.Run("builtin:remove-node.hcl", "-e", "node=node1 reset_nodes=false confirm=true")

	l.controlPlanes = append(slices.Clone(l.controlPlanes[1:]), l.Boot(5)...)
	l.writeInventory(lab.PreviousKubernetes)
	l.Run("builtin:cluster.hcl")
	assert.Equal(t, "True True True True", l.Kubectl("get", "nodes", "-o", readiness))
	assert.Equal(t, "2 3 5", l.On(l.worker, `echo $(sed -n 's/.*server 192.0.2.\(.\):6443;/\1/p' /etc/kubernetes/runner-balancer/nginx.conf)`))
	assert.Equal(t, 3, strings.Count(l.awaitHealth(), ":2380"), "members of etcd")
}

func (l *life) restore(t *testing.T) {
	l.Kubectl("create", "secret", "generic", "precious", "--from-literal=key=kept")
	l.Run("builtin:backup-etcd.hcl", "-e", "etcd_backup_file=saved.tar.gz")
	l.Kubectl("delete", "secret", "precious")
	l.Kubectl("create", "secret", "generic", "later")

	l.Run("builtin:restore-etcd.hcl", "-e", "etcd_backup_file=saved.tar.gz confirm=true")
	assert.Equal(t, "precious=kept", l.Kubectl("get", "secrets", "-o",
		"go-template={{range .items}}{{.metadata.name}}={{.data.key | base64decode}}{{end}}"))
	l.awaitNewPod("after-restore")
	l.awaitHealth()
}

func (l *life) renew(t *testing.T) {
	served := func(node *lab.Node) string {
		return l.On(node, "curl --silent --insecure --output /dev/null --write-out '%{certs}' https://127.0.0.1:6443 | grep '^Serial Number'")
	}
	before := map[*lab.Node]string{}
	for _, node := range l.controlPlanes {
		before[node] = served(node)
	}
	stop := l.watchEtcd()
	l.Run("builtin:renew-certificates.hcl", "-e", "certificates_min_age=0")
	l.requireOneMemberAtATime(stop())
	for _, node := range l.controlPlanes {
		assert.NotEqual(t, before[node], served(node), node.Name)
	}
	l.RequireUnchanged("builtin:renew-certificates.hcl")
	l.awaitNewPod("after-renewal")
}

func (l *life) reset(t *testing.T) {
	const findSecrets = `find /etc/kubernetes /var/lib/etcd /var/lib/runner -type f '(' -name db -o -name '*.wal' -o -name '*.key' ')' || true`
	require.Contains(t, l.On(l.controlPlanes[0], findSecrets), "/etc/kubernetes/tmp/", "the upgrade's copy of etcd")
	l.Run("builtin:reset.hcl", "-e", "confirm=true")
	for _, node := range l.nodes() {
		assert.Empty(t, l.On(node, findSecrets), node.Name)
		assert.Empty(t, l.On(node, "pgrep -l '^(kube|etcd|nginx)' || true"), node.Name)
		assert.NotContains(t, l.On(node, "iptables-save"), "KUBE-", node.Name)
	}
	l.RequireUnchanged("builtin:reset.hcl", "-e", "confirm=true")
}
