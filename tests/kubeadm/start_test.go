package kubeadm

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// failingKubeadm fails in the way that the file "fault" names. Its checks and its reset treat the keys as the real one's do.
const failingKubeadm = `#!/bin/sh
root=${0%/bin/*}
fault=$(cat "$root/fault" 2>/dev/null)
echo "$1" >>"$root/calls"
case $1 in
  token) echo kubeadm join 192.0.2.1:6443 --token abcdef.0123456789abcdef --discovery-token-ca-cert-hash sha256:00 ;;
  reset) rm -rf "$root"/etc/pki/* "$root"/etc/*.conf ;;
  init | join)
    [ "$fault" != checks ] || exit 1
    [ "$1" = init ] || [ ! -e "$root/etc/pki/ca.crt" ] || exit 1
    mkdir -p "$root/etc/pki" && touch "$root/etc/pki/ca.crt"
    [ "$fault" != kubelet ] || exit 1
    touch "$root/etc/kubelet.conf" ;;
esac
`

// startFolders is folderCluster with an API server.
func startFolders(t *testing.T, hosts, variables string) *labtest.Project {
	p := labtest.NewProject(t)
	p.Env = append(p.Env, "KUBECONFIG="+p.Cluster(t, "cluster").Kubeconfig)
	folderCluster(p, hosts, variables)
	return p
}

func TestAFailedKubeadmIsUndone(t *testing.T) {
	t.Parallel()
	p := startFolders(t, "[kube_control_plane]\ncp1 ip=192.0.2.1\n[kube_node]\nw1\n", "")
	p.Write("bin/kubeadm", failingKubeadm)
	p.Write("roots/w1/bin/journalctl", "#!/bin/sh\necho cannot start\n")
	p.Must("chmod", "+x", "roots/w1/bin/journalctl")
	p.Write("roots/cp1/etc/pki/ca.key", "of a backup")
	fail := func(host, fault string) string {
		p.Write("roots/"+host+"/fault", fault)
		r := p.Try(labtest.PlaybookArgs()...)
		require.Equal(t, 2, r.Code, r.Output)
		require.NoError(t, os.Remove(p.Path("roots/"+host+"/fault")))
		return r.Output
	}

	fail("cp1", "checks")
	assert.Equal(t, "init\n", p.Read("roots/cp1/calls"), "what is in kubeadm's way is not ours to reset")
	fail("cp1", "kubelet")
	assert.Equal(t, "of a backup", p.Read("roots/cp1/etc/pki/ca.key"))
	assert.NoFileExists(t, p.Path("roots/cp1/etc/pki/ca.crt"))
	assert.Contains(t, fail("w1", "kubelet"), "kubelet: cannot start")
	p.Run(labtest.PlaybookArgs()...)
	assert.Equal(t, "join\nreset\njoin\n", p.Read("roots/w1/calls"))

	p.Write("roots/cp1/etc/tmp/kubeadm-backup-etcd-1/member/snap/db", "every Secret")
	p.Run("-i", "inventory", "builtin:reset.hcl", "-e", "confirm=true")
	assert.Empty(t, p.Must("find", "roots/cp1/etc", "-type", "f"))
}

func TestTheEndpointsHostFoundsTheCluster(t *testing.T) {
	t.Parallel()
	p := startFolders(t, "[kube_control_plane]\ncp1 ip=192.0.2.1\ncp2 ip=192.0.2.2\n", "kube_control_plane_endpoint: 192.0.2.2:6443")
	p.Write("site.hcl", "import \"builtin:cluster.hcl\" {}\n"+lifeCycleHook)
	p.Run("-i", "inventory", "site.hcl")
	assert.Contains(t, p.Read("roots/log"), "cp2 kubeadm-init\ncp1 kubeadm-join\ncp1 pre_guest\ncp1 post_install\n")
	assert.Zero(t, p.Run("-i", "inventory", "site.hcl").Changed)
}

func TestAHostJoinsOnlyIfItCanWork(t *testing.T) {
	t.Parallel()
	p := startFolders(t, "[kube_control_plane]\ncp1 ip=192.0.2.1\n[kube_node]\nw1\n", "")
	p.Write("roots/cp1/etc/kubelet.conf", "")
	p.Must("kubectl", "-n", "kube-system", "create", "configmap", "kubeadm-config",
		"--from-literal=ClusterConfiguration=kubernetesVersion: v1.34.3")
	join := func(variables string) labtest.RunResult {
		return p.Try(append(labtest.PlaybookArgs(), "-l", "w1", "-e", variables)...)
	}

	r := join("{kube_version: 1.35.4, kubelet_fail_swap_on: false}")
	assert.Contains(t, r.Output, "The cluster runs v1.34.3, and a kubelet of v1.35.4 must not be newer")
	assert.Zero(t, r.Changed)
	for _, refusal := range []string{"v1.35.4 refuses cgroup v1", "With LimitedSwap"} {
		assert.Equal(t, lab.CgroupVersion() == 1, strings.Contains(r.Output, refusal), refusal)
	}
	r = join("{kube_version: 1.35.4, kubelet_config_extra_args: {failCgroupV1: false}, kubeadm_ignore_preflight_errors: [SystemVerification]}")
	assert.NotContains(t, r.Output, "cgroup v1")

	// Since another node is ready, this one has to become so.
	p.Write("roots/cp1/bin/kubeadm", p.Read("bin/kubeadm"))
	p.Must("chmod", "+x", "roots/cp1/bin/kubeadm")
	const node = "---\n{apiVersion: v1, kind: Node, metadata: {name: %s}, status: {conditions: [{type: Ready, status: '%s'}]}}\n"
	p.Write("nodes.yaml", fmt.Sprintf(node+node, "cp1", "True", "w1", "False"))
	p.Must("kubectl", "create", "-f", "nodes.yaml", "--validate=false")
	assert.Contains(t, join("kube_wait_ready=true kube_wait_timeout=1s").Statuses(), "w1 Wait until the node is ready: failed")
	p.Must("kubectl", "patch", "node/w1", "--subresource=status", "-p", `{"status": {"conditions": [{"type": "Ready", "status": "True"}]}}`)
	assert.Zero(t, join("kube_wait_ready=true").Code)
}

func TestWhoGetsALocalBalancer(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", "[kube_control_plane]\ncp1\ncp2 ip=192.0.2.2\n[kube_node]\nw1\n")
	for variables, want := range map[string]bool{
		"": true, "kube_control_plane_endpoint: 192.0.2.2:6443": true, "kube_control_plane_endpoint: api.example:6443": false,
		"loadbalancer_apiserver: {address: 192.0.2.9}": false, "loadbalancer_apiserver_localhost: false": false,
		"kubeadm_config: {ClusterConfiguration: {controlPlaneEndpoint: api.example}}": false,
	} {
		p.Write("inventory/group_vars/all.yml", "kube_bootstrap: true\n"+variables)
		assert.Equal(t, want, strings.Contains(p.Offline("render", labtest.PlaybookArgs()...), "nginx-proxy.yml"), variables)
	}
}

func TestWorkersOutliveAControlPlaneHost(t *testing.T) {
	t.Parallel()
	const dead = "cp1 ansible_host=127.0.0.1 ansible_ssh_common_args='-o ProxyCommand=false'"
	p := startFolders(t, "[kube_control_plane]\n"+dead+"\ncp2 ip=192.0.2.2\n[kube_node]\nw1\n", "")
	p.Write("inventory/host_vars/cp1.yml", "ansible_connection: ssh")
	p.Write("roots/cp2/etc/kubelet.conf", "")
	p.Write("roots/w1/etc/kubelet.conf", "")
	assert.Contains(t, p.Try(labtest.PlaybookArgs()...).Output, "w1 has no local balancer")

	const list = "roots/w1/etc/runner-balancer/nginx.conf"
	pod := p.Path("inventory") + "/../roots/w1/etc/manifests/nginx-proxy.yml"
	p.WriteJSON("roots/w1/state/kubeadm-settings-v1.json", map[string]string{pod: "a"})
	p.Write(list, "with cp1")
	r := p.Try(labtest.PlaybookArgs()...)
	assert.Equal(t, 4, r.Code)
	assert.NotContains(t, strings.Join(r.Statuses(), "\n"), ": failed")
	p.Run(append(labtest.PlaybookArgs(), "-l", "w1")...)
	assert.Equal(t, "with cp1", p.Read(list))

	p.Write("inventory/host_vars/cp1.yml", "{ansible_connection: ssh, ip: 192.0.2.1}")
	p.Run(append(labtest.PlaybookArgs(), "-l", "w1")...)
	assert.Regexp(t, `server 192.0.2.1:6443;\s+server 192.0.2.2:6443;`, p.Read(list))

	r = p.Try("-i", "inventory", "builtin:reset.hcl", "-e", "confirm=true", "-l", "cp2")
	assert.Contains(t, r.Output, "cp1 did not answer and may hold the cluster")
	assert.Zero(t, r.Changed)
}
