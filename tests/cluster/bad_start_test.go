//go:build cluster

package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/tests/lab/labtest"
)

const createWithHook = `import "builtin:cluster.hcl" {}
hook "plug-ins" {
  phases = ["pre_init"]
  task "Bring the CNI plug-ins" {
    shell { cmd = "mv /opt/cni/aside /opt/cni/bin" }
  }
}
`

// The inventory is as a fail-over leaves it, the hosts have no default route, a package's drop-in is in the way,
// the CNI plug-ins come only with a hook, and at first the joining host's kubelet cannot start.
func TestCreateAgainstTheOdds(t *testing.T) {
	s := labtest.NewSite(t)
	nodes := s.Boot(1, 2)
	defer func() {
		if t.Failed() {
			showLogs(s, nodes)
		}
	}()
	s.SetHosts(nodes, nil)
	for _, node := range nodes {
		s.On(node, "ip route del default")
	}
	out, code := s.Try("builtin:cluster.hcl")
	assert.Equal(t, 2, code)
	assert.Contains(t, out, "node1 has no default route")

	s.SetVariables("ip: '{{ ansible_host }}'\nkube_control_plane_endpoint: 192.0.2.2:6443")
	s.Run("builtin:cluster.hcl", "--check", "--diff")
	for _, node := range nodes {
		s.On(node, "mv /opt/cni/bin /opt/cni/aside")
	}

	const dropIns = "/usr/lib/systemd/system/kubelet.service.d"
	s.On(nodes[1], "mkdir "+dropIns+`; printf '[Service]\nExecStart=\nExecStart=/usr/bin/kubelet\n' >`+dropIns+"/10-kubeadm.conf")
	out, code = s.Try("builtin:cluster.hcl")
	assert.Equal(t, 2, code)
	assert.Contains(t, out, "node2: "+dropIns+"/10-kubeadm.conf would start another kubelet")
	s.On(nodes[1], "rm -r "+dropIns)

	s.Write("inventory/host_vars/node1.yml", "kubelet_custom_flags: [--no-such-flag]\n"+
		"kubeadm_config: {JoinConfiguration: {timeouts: {etcdAPICall: 15s}}}")
	s.Write("create.hcl", createWithHook)
	out, code = s.Try("create.hcl")
	assert.Equal(t, 2, code)
	assert.NotContains(t, out, "kubeadm/system/cni-plugins")
	assert.Regexp(t, `(?s)Run kubeadm init \[node2\].*kubelet: [^\n]*unknown flag: --no-such-flag`, out)
	assert.NotContains(t, out, "retrying of unary invoker")
	assert.Regexp(t, `changed .*Remove the member of etcd that did not finish joining \[node1\]`, out)

	s.Write("inventory/host_vars/node1.yml", "")
	s.Run("builtin:cluster.hcl")
	s.UseAPIServer(nodes[0])
	assert.Equal(t, "True True", s.Kubectl("get", "nodes", "-o", readiness))
	s.RequireUnchanged("builtin:cluster.hcl")
}
