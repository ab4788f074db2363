package kubeadm

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kube/status"
	"github.com/runner/runner/tests/lab/labtest"
)

// TestMaintenance takes one cluster through its life, with real etcd members, a real API server and kubeadm's own keys.
func TestMaintenance(t *testing.T) {
	t.Parallel()
	m := startMaintained(t)
	for _, step := range []struct {
		name string
		run  func(maintained, *testing.T)
	}{
		{"status", maintained.checkStatus}, {"kubeconfig", maintained.checkKubeconfig}, {"upgrade", maintained.checkUpgrade},
		{"restore", maintained.checkRestore}, {"renew", maintained.checkRenewal}, {"remove", maintained.checkRemoval},
		{"move the endpoint", maintained.checkMove},
	} {
		if !t.Run(step.name, func(t *testing.T) { step.run(maintained{&labtest.Project{T: t, Dir: m.Dir, Env: m.Env}, m.apiPort}, t) }) {
			return
		}
	}
}

func (m maintained) status(code int) (s status.Status) {
	cmd := m.Command("runner", withInventory("status", "--output", "json")...)
	out, _ := cmd.Output()
	require.Equal(m.T, code, cmd.ProcessState.ExitCode(), "%s", out)
	require.NoError(m.T, json.Unmarshal(out, &s))
	return s
}

func (m maintained) checkStatus(t *testing.T) {
	m.Write("roles/web/main.hcl", `task "Apply" {
  kube { manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "web", namespace = "default" } } }
}`)
	m.Write("web.hcl", "play \"Web\" {\n  hosts = \"node1\"\n  role \"web\" {}\n}\n")
	m.play(0, "web.hcl")
	require.Regexp(t, `(?s)node5 +ready +v1.33.4 .*node3 +ready +v1.33.4 +20\d\d-.*node2 +healthy.*web +healthy +1\n.*The cluster is healthy`,
		m.Must("runner", withInventory("status")...))

	m.kubectl("delete", "configmap", "web")
	m.Write("host_vars/node1.yml", "ansible_port: 1")
	s := m.status(4)
	require.Len(t, s.Nodes, 5)
	require.Len(t, s.Etcd, 3)
	require.Regexp(t, `^node1: .*\nweb: ConfigMap.*web: it does not exist$`, strings.Join(s.Problems, "\n"))
	m.Write("host_vars/node1.yml", "")
	m.play(0, "web.hcl")
}

func (m maintained) checkKubeconfig(t *testing.T) {
	// The cluster's own address is out of reach, and the host's is not in the certificate.
	original := m.Read("roots/node1/etc/admin.conf")
	defer m.Write("roots/node1/etc/admin.conf", original)
	m.Write("roots/node1/etc/admin.conf", strings.Replace(original, fmt.Sprint(":", m.apiPort), fmt.Sprint(":", freePort(t)), 1))
	m.Write("printed.conf", m.Must("runner", withInventory("kubeconfig")...))
	require.Equal(t, "node/node1\n", m.Must("kubectl", "--kubeconfig", "printed.conf", "get", "node/node1", "-o", "name"))

	out, err := m.Command("runner", withInventory("kubeconfig", "--server", fmt.Sprint("127.0.0.1:", freePort(t)))...).CombinedOutput()
	require.ErrorContains(t, err, "exit status 2")
	require.Contains(t, string(out), "no API server accepts it")
	require.NotContains(t, string(out), "client-key-data")
}

func (m maintained) checkRestore(t *testing.T) {
	m.kubectl("create", "secret", "generic", "precious", "--from-literal=key=kept")
	m.play(0, "builtin:backup-etcd.hcl", "-e", "etcd_backup_file=saved/one.tar.gz", "--check")
	require.NoDirExists(t, m.Path("saved"))
	m.play(0, "builtin:backup-etcd.hcl", "-e", "etcd_backup_file=saved/one.tar.gz")
	require.Equal(t, "700\n600\n", m.Must("stat", "-c", "%a", "saved", "saved/one.tar.gz"))
	require.Regexp(t, `(?s)^backup.json\nencryption.yaml\n.*pki/etcd/ca.key\n.*snapshot.db\n$`, m.Must("tar", "-tzf", "saved/one.tar.gz"))
	m.refused(1, "a backup replaces nothing", "builtin:backup-etcd.hcl", "-e", "etcd_backup_file=saved/one.tar.gz")
	m.kubectl("delete", "secret", "precious")

	restore := []string{"builtin:restore-etcd.hcl", "-e", "confirm=true etcd_backup_file=saved/one.tar.gz"}
	m.Write("cut.tar.gz", m.Read("saved/one.tar.gz")[:len(m.Read("saved/one.tar.gz"))-100])
	m.refused(1, "it is damaged", append(restore, "-e", "etcd_backup_file=cut.tar.gz")...)
	m.refused(2, "node3 would go on with the old data", append(restore, "-l", "!node3")...)

	// One host that cannot take the backup keeps all from stopping.
	m.Write("roots/node2/encryption.yaml", "")
	r, _ := m.play(2, restore...)
	require.Contains(t, r.Output, "a key that this host's API server lacks")
	require.NotContains(t, r.Output, "Stop the control plane")
	m.Write("roots/node2/encryption.yaml", encryptionConfig)

	// As a restore that was killed leaves it.
	m.Must("sh", "-c", "cd roots/node3/etc && mkdir runner-stopped && mv manifests/* runner-stopped")
	_, log := m.play(0, restore...)
	require.Equal(t, 5, strings.Count(log, "restart-kubelet"))
	require.Equal(t, "kept", m.kubectl("get", "secret/precious", "-o", "go-template={{.data.key | base64decode}}"))
	require.Len(t, m.status(0).Etcd, 3)
	m.Must("sh", "-c", "ls roots/node1/data/member-before-*/member/snap/db")

	m.Write("new.ini", "[kube_control_plane]\nnode4\n")
	r = m.Try(append(restore, "-i", "hosts", "-i", "new.ini")...)
	require.Contains(t, r.Output, "The data is not restored yet")
	require.Equal(t, m.Read("roots/node1/etc/pki/etcd/ca.key"), m.Read("roots/node4/etc/pki/etcd/ca.key"))
	require.Equal(t, encryptionConfig, m.Read("roots/node4/etc/pki/secrets_encryption.yaml"))
}

func (m maintained) checkRenewal(t *testing.T) {
	m.refused(0, "younger than 24h", "builtin:renew-certificates.hcl")
	m.Write("roots/break-renew", "")
	r, log := m.play(2, "builtin:renew-certificates.hcl", "-e", "certificates_min_age=0")
	require.Contains(t, r.Output, "kubeadm did not renew admin.conf, apiserver")
	require.Equal(t, "node1 renew", log)
	require.NoError(t, os.Remove(m.Path("roots/break-renew")))

	// The host that was begun with is finished, although its certificates are young.
	starts := func() int { return strings.Count(m.Read("kube-apiserver.log"), "Serving securely on") }
	before := starts()
	_, log = m.play(0, "builtin:renew-certificates.hcl")
	require.Equal(t, "node1 renew, node1 restart-kubelet", log)
	require.Equal(t, before+1, starts())
	m.refused(0, "younger than 24h", "builtin:renew-certificates.hcl")
}

func (m maintained) checkRemoval(t *testing.T) {
	const notReady = `{"status": {"conditions": [{"type": "Ready", "status": "Unknown"}]}}`
	remove := func(settings string) []string {
		return []string{"builtin:remove-node.hcl", "-e", "confirm=true " + settings}
	}
	m.refused(2, "which is node1. First give it an address that stays", remove("node=node1")...)

	// Without node3, etcd would not outlive node2's going.
	m.Must("rm", "roots/node3/etc/manifests/etcd.yaml")
	require.Eventually(t, func() bool { return m.Command("runner", withInventory("status")...).Run() != nil }, 3*time.Minute,
		100*time.Millisecond)
	m.refused(2, "only 1 of the 2 other members are healthy", remove("node=node2")...)

	m.Write("host_vars/node3.yml", "ansible_port: 1")
	m.refused(4, "node3", remove("node=node3")...)
	m.refused(2, "The node node3 is ready", remove("node=node3 reset_nodes=false")...)
	m.kubectl("patch", "node/node3", "--subresource=status", "-p", notReady)
	m.play(0, remove("node=node3 reset_nodes=false")...)

	// A host that answers but was wiped is forgotten in the same way.
	m.Write("roles.ini", "[kube_control_plane]\nnode[1:2]\n[kube_node]\nnode[4:5]\n")
	m.Must("rm", "-r", "roots/node5/etc")
	m.kubectl("patch", "node/node5", "--subresource=status", "-p", notReady)
	m.play(0, remove("node=node5")...)

	// The stand-in's reset, like a real one that fails at it, leaves the member in etcd.
	_, log := m.play(0, remove("node=node2")...)
	require.Equal(t, "node2 reset", log)
	require.NoFileExists(t, m.Path("roots/node2/state/kubeadm-settings-v1.json"))
	s := m.status(0)
	require.Len(t, s.Etcd, 1)
	require.Len(t, s.Nodes, 2)
}

func (m maintained) checkMove(t *testing.T) {
	balancer, err := net.Listen("tcp", "127.0.0.9:0")
	require.NoError(t, err)
	defer balancer.Close()
	go func() {
		for client, err := balancer.Accept(); err == nil; client, err = balancer.Accept() {
			if server, err := net.Dial("tcp", fmt.Sprint("127.0.0.2:", m.apiPort)); err == nil {
				go func() { _, _ = io.Copy(server, client); _ = server.Close() }()
				go func() { _, _ = io.Copy(client, server); _ = client.Close() }()
			}
		}
	}()
	endpoint := balancer.Addr().String()
	m.Write("roles.ini", "[kube_control_plane]\nnode1\n[kube_node]\nnode[4:5]\n")
	balanced := "clusters:\n- cluster:\n    server: https://127.0.0.1:6443\n    tls-server-name: kubernetes\n"
	m.Write("roots/node5/etc/kubelet.conf", balanced)
	move := []string{"builtin:move-endpoint.hcl", "-e", "kube_control_plane_endpoint=" + endpoint}
	m.play(0, move...)
	require.Contains(t, m.Read("roots/node4/etc/kubelet.conf"), endpoint)
	require.Contains(t, m.Read("roots/log"), "node4 restart-kubelet")
	require.Equal(t, balanced, m.Read("roots/node5/etc/kubelet.conf"))
	require.Contains(t, m.Read("roots/node1/etc/admin.conf"), endpoint)
	require.Contains(t, m.Must("kubectl", "--kubeconfig", "roots/node1/etc/admin.conf", "get", "configmaps", "-A", "-o", "yaml"),
		"controlPlaneEndpoint: "+endpoint)
	m.refused(0, "", move...)
}
