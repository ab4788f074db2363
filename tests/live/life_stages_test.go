//go:build live

package live

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// client asks the Service twice a second, from a node but not from a pod, so that no drain moves it.
const client = `systemd-run --unit client sh -c '
  while sleep 0.5; do busybox timeout 20 busybox wget -qO- http://10.233.0.80/hostname || echo failed; done >/root/requests 2>/dev/null'`

func (c *cluster) upgrade() {
	c.on(c.neighbor, client)
	c.eventually("web-", func() (string, error) { return c.neighbor.Run("cat /root/requests", nil) })
	plan, _ := c.run("--check", "builtin:upgrade-cluster.hcl")
	require.Regexp(c.t, `(?s)control plane node1: v1.33.4 to v1.34.3.*worker node2: v1.33.4 to v1.34.3`, plan)

	c.killUpgrade()
	c.run("builtin:upgrade-cluster.hcl")
	c.requireNodes("node1 v1.34.3 True\nnode2 v1.34.3 True")
	c.await("^2 2$", "-n", "kube-system", "get", "daemonset/kube-proxy", "-o",
		"jsonpath={.status.updatedNumberScheduled} {.status.numberReady}")
	require.NotContains(c.t, c.kubectl("-n", "kube-system", "get", "pods", "-o", "jsonpath={..spec.containers[*].image}"), "v1.33")
	require.Contains(c.t, c.kubectl("-n", "kube-system", "get", "pod/kube-apiserver-node1", "-o", "yaml"), "--event-ttl=2h")
	require.Equal(c.t, "60", c.kubectl("get", "node/node2", "-o", "jsonpath={.status.capacity.pods}"))

	answers := strings.Fields(c.on(c.neighbor, "systemctl stop client; cat /root/requests"))
	failed := strings.Count(strings.Join(answers, " "), "failed")
	c.t.Logf("%d of %d requests failed during the upgrade", failed, len(answers))
	require.Zero(c.t, failed)
	c.requireUnchanged("builtin:upgrade-cluster.hcl")
}

// killUpgrade kills runner at the worst moment: while kubeadm is replacing the API server.
func (c *cluster) killUpgrade() {
	cmd := c.command(runnerProgram, "-i", "inventory", "--diff", "builtin:upgrade-cluster.hcl")
	out, err := cmd.StdoutPipe()
	require.NoError(c.t, err)
	cmd.Stderr = cmd.Stdout
	require.NoError(c.t, cmd.Start())
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	for lines := bufio.NewScanner(out); !strings.Contains(lines.Text(), "Store the settings in the cluster"); c.t.Log(lines.Text()) {
		require.True(c.t, lines.Scan(), "the upgrade ended before it could be killed")
	}
	c.on(c.node, "timeout 1200 sh -c 'until grep -q v1.34.3 /etc/kubernetes/manifests/kube-apiserver.yaml; do sleep 5; done'")
	c.t.Log("killing the upgrade")
}

func (c *cluster) backUpAndRestore() {
	c.kubectl("create", "namespace", "precious")
	c.kubectl("-n", "precious", "create", "secret", "generic", "one", "--from-literal=key=kept")
	backup := "etcd_backup_file=" + filepath.Join(c.t.TempDir(), "backup.tar.gz")
	c.run("-e", backup, "builtin:backup-etcd.hcl")
	c.kubectl("delete", "namespace", "precious")
	c.kubectl("create", "namespace", "later")

	c.run("-e", backup, "-e", "confirm=true", "builtin:restore-etcd.hcl")
	require.Equal(c.t, "kept", c.kubectl("-n", "precious", "get", "secret/one", "-o", "go-template={{.data.key | base64decode}}"))
	require.NotContains(c.t, c.kubectl("get", "namespaces"), "later")
	c.requireWorking()
}

// requireWorking has the controllers, the scheduler and the kubelets replace both pods.
func (c *cluster) requireWorking() {
	c.kubectl("delete", "pods", "-l", "app=web", "--now", "--wait=false")
	c.await("^true true$", "get", "pods", "-l", "app=web", "-o", "jsonpath={..containerStatuses[0].ready}{..deletionTimestamp}")
}

func (c *cluster) renewCertificates() {
	before := c.servedCertificate()
	c.run("-e", "certificates_min_age=0", "builtin:renew-certificates.hcl")
	require.NotEqual(c.t, before, c.servedCertificate())
	c.logIn(c.node)
	c.requireWorking()
	c.requireUnchanged("builtin:renew-certificates.hcl")
}

func (c *cluster) servedCertificate() string {
	var config struct {
		Clusters []struct {
			Cluster struct {
				CA []byte `json:"certificate-authority-data"`
			}
		}
	}
	require.NoError(c.t, json.Unmarshal([]byte(c.kubectl("config", "view", "--raw", "-o", "json")), &config))
	authorities := x509.NewCertPool()
	authorities.AppendCertsFromPEM(config.Clusters[0].Cluster.CA)
	conn, err := tls.Dial("tcp", fmt.Sprint("127.0.0.1:", c.node.APIPort), &tls.Config{RootCAs: authorities, ServerName: "kubernetes"})
	require.NoError(c.t, err)
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0].SerialNumber.String()
}

// joinSecondControlPlane makes a control-plane host of the worker.
func (c *cluster) joinSecondControlPlane() {
	c.run("-e", "node=node2 confirm=true", "builtin:remove-node.hcl")
	c.requireClean(c.neighbor)
	c.hosts("node1", c.node)
	c.requireConverged()

	c.loadImagesInto(c.node, kubeVIPImage)
	c.loadImagesInto(c.neighbor, kubeVIPImage)
	c.set(newSettings + kubeVIP)
	c.apply()
	c.run("builtin:move-endpoint.hcl")
	c.on(c.node, "ip address del "+firstEndpoint+"/32 dev "+link)
	c.requireUnchanged("builtin:move-endpoint.hcl")
	c.on(c.neighbor, lab.PrepareNode)
	c.hosts("node1\nnode2", c.node, c.neighbor)
	c.apply()
	c.requireNodes("node1 v1.34.3 True\nnode2 v1.34.3 True")
	require.Len(c.t, c.status().Etcd, 2)
}

func (c *cluster) removeFirstControlPlane() {
	c.set(newSettings + kubeVIP)
	c.hosts("node1\nnode2", c.node, c.neighbor)
	require.Contains(c.t, c.on(c.node, "ip address"), endpoint)
	c.run("-e", "node=node1 confirm=true", "builtin:remove-node.hcl")
	c.requireClean(c.node)
	require.Contains(c.t, c.on(c.neighbor, "ip address"), endpoint)
	c.useLastNode()
	c.requireNodes("node2 v1.34.3 True")
	require.Len(c.t, c.status().Etcd, 1)
	c.requireWorking()
}

// useLastNode is for the stages after node1 has left.
func (c *cluster) useLastNode() {
	c.set(newSettings + kubeVIP)
	c.hosts("node2", c.neighbor)
	c.logIn(c.neighbor)
}

func (c *cluster) requireClean(guest *lab.Guest) {
	left := c.on(guest, "iptables-save; ip6tables-save; ip address; ls /etc/cni/net.d /var/lib/etcd /etc/kubernetes/manifests || true")
	require.NotRegexp(c.t, "KUBE-|CNI-|cni0|FLANNEL|flannel|nodelocaldns|conflist|member|ya?ml|"+endpoint, left)
}

func (c *cluster) status() (status struct{ Etcd, Roles []struct{ Name string } }) {
	cmd := c.command(runnerProgram, "status", "-i", "inventory", "--output", "json")
	cmd.Stderr = c.t.Output()
	out, err := cmd.Output()
	c.t.Logf("%s", out)
	require.NoError(c.t, errors.Join(err, json.Unmarshal(out, &status)))
	return status
}
