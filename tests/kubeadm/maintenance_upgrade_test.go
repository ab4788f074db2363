package kubeadm

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const upgradeWithHooks = `import "builtin:upgrade-cluster.hcl" {}
hook "log" {
  phases = ["pre_upgrade", "post_upgrade"]
  task "log" {
    shell { cmd = "echo ${inventory_hostname} ${phase} >>${root}/../log; [ ! -e ${root}/break-${phase} ]" }
  }
}
`

func (m maintained) checkUpgrade(t *testing.T) {
	m.Write("upgrade.hcl", upgradeWithHooks)
	m.refused(2, "Upgrade one minor version at a time, to 1.34 first", "upgrade.hcl", "-e", "kube_version=1.35.0")
	before := m.Tree("roots/node1/etc")
	r, log := m.play(0, "upgrade.hcl", "--check", "-l", "node1")
	require.Contains(t, r.Output, "control plane node1: v1.33.4 to v1.34.3")
	require.Empty(t, log)
	require.Equal(t, before, m.Tree("roots/node1/etc"))
	require.NoDirExists(t, m.Path("artifacts"))

	m.checkFailuresBeforeTheDrain(t)
	m.checkFailedApply(t)

	m.kubectl("cordon", "node5")
	require.Equal(t, "node1 upload, node1 apply-cordoned, node1 restart-kubelet, node1 post_upgrade, "+
		"node2 pre_upgrade, node2 node-cordoned, node2 node-ended, "+
		"node2 upload, node2 apply-cordoned, node2 restart-kubelet, node2 post_upgrade, "+
		"node3 pre_upgrade, node3 node-cordoned, node3 restart-kubelet, node3 post_upgrade, "+
		"node4 pre_upgrade, node4 node-cordoned, node4 restart-kubelet, node4 post_upgrade", m.killAndResume(t))

	// node4's last hook has failed, which kept node5 from being touched.
	require.Contains(t, m.status(2).Problems[0], "an upgrade is unfinished")
	require.NoError(t, os.Remove(m.Path("roots/node4/break-post_upgrade")))
	_, log = m.play(0, "upgrade.hcl")
	require.Equal(t, "node4 post_upgrade, node5 pre_upgrade, node5 node-cordoned, node5 restart-kubelet, node5 post_upgrade", log)
	require.Equal(t, "v1.34.3 v1.34.3 v1.34.3 v1.34.3 v1.34.3 true",
		m.kubectl("get", "nodes", "-o", "jsonpath={..kubeletVersion} {..unschedulable}"))
	backups, _ := filepath.Glob(m.Path("artifacts/backups/etcd-*.tar.gz"))
	require.Len(t, backups, 1)
	require.Contains(t, m.Read("roots/node4/flags"), "--hostname-override=node4 --own=flag --node-ip=192.0.2.1")
	// A host with no record is judged by the cluster's configuration, in which kubeadm has respelt the duration.
	require.NoError(t, os.Remove(m.Path("roots/node4/state/kubeadm-settings-v1.json")))
	m.refused(0, "Each host runs v1.34.3", "upgrade.hcl")
	if os.Getenv("RUNNER_SOAK") == "" {
		return
	}

	// A setting of the control plane leaves the workers alone.
	m.Write("group_vars/k8s_cluster.yml", "supplementary_addresses_in_ssl_keys: [api.example]")
	_, log = m.play(0, "upgrade.hcl", "-l", "node1,node4")
	require.Equal(t, "node1 pre_upgrade, node1 upload, node1 apply-cordoned, node1 restart-kubelet, node1 post_upgrade", log)
	require.Contains(t, m.kubectl("-n", "kube-system", "get", "configmap/kubeadm-config", "-o", "yaml"), "api.example")
	require.Subset(t, m.status(0).ControlPlane[0].Certificates[1].Hosts, []string{"api.example", "127.0.0.2", "kubernetes"})
	m.refused(2, "cannot become 10.9.0.0/16", "upgrade.hcl", "-e", "kube_service_addresses=10.9.0.0/16")
}

func (m maintained) checkFailuresBeforeTheDrain(t *testing.T) {
	for _, fault := range []string{"roots/node5/break-pull", "roots/node1/break-preflight"} {
		m.Write(fault, "")
		_, log := m.play(2, "upgrade.hcl")
		require.Empty(t, log, fault)
		require.NoError(t, os.Remove(m.Path(fault)))
	}
	require.Contains(t, m.Read("roots/node5/images"), "kube-proxy:v1.34.3")
	require.Contains(t, m.Read("roots/node1/bin/kubeadm"), "v1.33.4")
	require.Empty(t, m.kubectl("get", "nodes", "-o", "jsonpath={..unschedulable}"))
	m.status(0)
}

func (m maintained) checkFailedApply(t *testing.T) {
	m.Write("roots/node1/break-upgrade", "")
	_, log := m.play(2, "upgrade.hcl", "-e", "{kubeadm_ignore_preflight_errors: [all]}")
	require.Equal(t, "node1 pre_upgrade, node1 upload, node1 apply-cordoned", log)
	require.NoError(t, os.Remove(m.Path("roots/node1/break-upgrade")))
	require.NotContains(t, m.Read("roots/node1/etc/runner-upgrade.yaml"), "ControlPlaneNodesReady", "kubeadm refuses a name beside all")
	require.Contains(t, m.kubectl("-n", "kube-system", "get", "configmap/kubeadm-config", "-o", "yaml"), "kubernetesVersion: v1.33.4")
	s := m.status(2)
	require.Contains(t, s.Problems[0], "an upgrade is unfinished")
	require.Contains(t, s.Notes, "the node node1 is cordoned")
}

// killAndResume kills runner while node2's kubeadm runs, and lets that go on only once the next run is waiting for it.
func (m maintained) killAndResume(t *testing.T) (log string) {
	m.Write("roots/log", "")
	m.Write("roots/node4/break-post_upgrade", "")
	require.NoError(t, syscall.Mkfifo(m.Path("roots/node2/pause"), 0o600))
	first := m.Command("runner", withInventory("upgrade.hcl")...)
	var output strings.Builder
	first.Stdout, first.Stderr = &output, &output
	require.NoError(t, first.Start())
	ended := make(chan error, 1)
	go func() { ended <- first.Wait() }()
	var pause *os.File
	for pause == nil {
		select {
		case <-ended:
			require.FailNow(t, "the upgrade ended early", output.String())
		case <-time.After(50 * time.Millisecond):
			pause, _ = os.OpenFile(m.Path("roots/node2/pause"), os.O_WRONLY|syscall.O_NONBLOCK, 0)
		}
	}
	defer pause.Close()
	other := m.Try(withInventory("builtin:renew-certificates.hcl")...)
	require.Contains(t, other.Output, "Another run is changing this cluster")
	require.NoError(t, first.Process.Kill())
	<-ended

	second := m.Command("runner", withInventory("upgrade.hcl", "--output", "json")...)
	events, err := second.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, second.Start())
	output.Reset()
	for lines := json.NewDecoder(io.TeeReader(events, &output)); lines.More(); {
		var event labtest.TaskEvent
		require.NoError(t, lines.Decode(&event))
		if strings.HasPrefix(event.Task, "Wait for the last command") {
			_ = pause.Close()
		}
	}
	require.ErrorContains(t, second.Wait(), "exit status 2", output.String())
	return strings.ReplaceAll(strings.TrimSpace(m.Read("roots/log")), "\n", ", ")
}
