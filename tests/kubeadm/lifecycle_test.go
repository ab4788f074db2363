package kubeadm

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// standInKubeadm has the real kubeadm validate each configuration, and leaves the files that the real one would.
const standInKubeadm = `#!/bin/sh
root=$(cd "$(dirname "$0")/.." && pwd)
echo "$*" >>"$root/../arguments"
log() { echo "$(basename "$root") $1" >>"$root/../log"; }
case $1 in
  init | join)
    [ "$2" != phase ] || { echo "Using certificate key:"; printf 'ca%062d\n' 7; exit; }
    REAL config validate --config "$root/etc/runner-kubeadm.yaml" || exit
    log "kubeadm-$1"
    touch "$root/etc/kubelet.conf"
    [ ! -e "$root/../break-kubeadm" ] || exit 1
    if [ "$1" = init ] || grep -q certificateKey "$root/etc/runner-kubeadm.yaml"; then touch "$root/etc/admin.conf" "$root/etc/manifests/etcd.yaml"; fi ;;
  token) [ "$2" != create ] || printf 'kubeadm join 192.0.2.1:6443 --token abcdef.canary%s --discovery-token-ca-cert-hash sha256:%064d \n' 0123456789 1 ;;
  reset) log kubeadm-reset; rm -f "$root"/etc/*.conf "$root"/etc/manifests/* ;;
esac
`

const lifeCycleHook = `hook "log" {
  phases = ["pre_init", "pre_join", "post_join", "pre_guest", "post_install", "pre_clean", "post_clean"]
  task "log" {
    shell { cmd = "echo ${inventory_hostname} ${phase} >>${root}/../log; [ ! -e ${root}/../break-${phase} ]" }
  }
}
`

func TestPhasesRunOnlyInTheirSituation(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	p.Fleet(t, 5, nil)
	p.Env = append(p.Env, "KUBECONFIG="+p.Cluster(t, "cluster").Kubeconfig)
	kubeadm, err := lab.Tool("kubeadm")
	require.NoError(t, err)
	p.Write("bin/kubeadm", strings.Replace(standInKubeadm, "REAL", kubeadm, 1))
	p.Write("bin/kubelet", "#!/bin/sh\necho Kubernetes v1.34.3\n")
	p.Write("bin/kubectl", "")
	p.Write("hooks.hcl", lifeCycleHook)
	for _, name := range []string{"cluster", "remove-node", "reset"} {
		p.Write(name+".hcl", "import \"builtin:"+name+".hcl\" {}\nimport \"hooks.hcl\" {}\n")
	}
	p.Write("group_vars/all.yml", `{kube_bootstrap: true, kube_prepare_system: false, ansible_become: false, kube_binaries_dir: "{{ inventory_dir }}/bin", ip: 192.0.2.1,
		odd: "-a 'b' \"c\" $(touch pwned)", bin_dir: "{{ root }}/{{ odd }}", kube_config_dir: "{{ root }}/etc", runner_state_dir: "{{ root }}/state{{ odd }}",
		kube_vip_interface: "{{ odd }}", kubeconfig: cluster/kubeconfig, kube_wait_ready: false,
		kube_vip_enabled: true, kube_vip_address: 192.0.2.100, kube_vip_arp_enabled: true, kube_vip_controlplane_enabled: true,
		kubeadm_patches: [{target: etcd, patch: {metadata: {labels: {a: b}}}}]}`)
	members := func(controlPlane, nodes string) {
		p.Write("roles.ini",
			"[kube_control_plane]\n"+strings.ReplaceAll(controlPlane, " ", "\n")+"\n[kube_node]\n"+strings.ReplaceAll(nodes, " ", "\n"))
	}
	// step runs a playbook, with one phase broken if named, and wants each host to have seen exactly these things.
	step := func(book, broken string, code int, want map[string]string, more ...string) labtest.RunResult {
		t.Helper()
		p.Write("roots/break-"+broken, "")
		p.Write("roots/log", "")
		r := p.Try(append([]string{"-i", "hosts", "-i", "roles.ini", book + ".hcl", "--diff"}, more...)...)
		require.NoError(t, os.Remove(p.Path("roots/break-"+broken)))
		require.Equal(t, code, r.Code, r.Output)
		require.NotRegexp(t, "canary0123456789|ca0{61}7", r.Output+p.Read("roots/arguments"))
		var got map[string]string
		for line := range strings.Lines(p.Read("roots/log")) {
			if got == nil {
				got = map[string]string{}
			}
			name, what, _ := strings.Cut(strings.TrimSpace(line), " ")
			got[name] = strings.TrimSpace(got[name] + " " + what)
		}
		require.Equal(t, want, got)
		return r
	}
	type seen = map[string]string

	members("node1", "node2")
	step("cluster", "", 0, nil, "--check")
	step("cluster", "kubeadm", 2, seen{"node1": "pre_init kubeadm-init kubeadm-reset", "node2": "pre_init"})
	step("cluster", "post_install", 2, seen{"node1": "kubeadm-init pre_guest post_install", "node2": "kubeadm-join"})
	step("cluster", "", 0, seen{"node1": "post_install"})
	require.Zero(t, step("cluster", "", 0, nil).Changed)
	require.Contains(t, p.Read("roots/node1/etc/manifests/kube-vip.yml"), "etc/admin.conf")
	require.Contains(t, fmt.Sprint(labtest.Documents(t, p.Read("roots/node1/etc/manifests/kube-vip.yml"))), `value:-a 'b' "c" $(touch pwned)]`)
	require.Contains(t, step("cluster", "", 0, nil, "-e", "kube_version=1.35.0").Output, "It is left as it is")

	members("node3 node1", "node2 node4")
	p.Write("host_vars/node1.yml", "ansible_port: 1")
	require.Contains(t, step("cluster", "", 4, nil).Output, "no new one is started")
	p.Write("host_vars/node1.yml", "")
	step("cluster", "post_join", 2, seen{"node3": "pre_join kubeadm-join post_join", "node4": "pre_join kubeadm-join post_join"})
	step("cluster", "", 0, seen{"node4": "post_join"}, "-l", "node4")
	step("cluster", "", 0, seen{"node3": "post_join"})
	require.Contains(t, p.Read("roots/arguments"), "token delete abcdef\n")
	require.Zero(t, step("cluster", "", 0, nil).Changed)

	p.Write("roots/node5/etc/kubelet.conf", "joined by someone else")
	members("node3 node1", "node2 node4 node5")
	require.Zero(t, step("cluster", "", 0, nil).Changed)

	p.Write("node.yaml", "apiVersion: v1\nkind: Node\nmetadata: {name: node4}\n")
	p.Must("kubectl", "apply", "-f", "node.yaml")
	step("remove-node", "post_clean", 2, seen{"node4": "pre_clean kubeadm-reset post_clean"}, "-e", "node=node4 confirm=true")
	step("remove-node", "", 0, seen{"node4": "post_clean"}, "-l", "node4", "-e", "confirm=true")
	require.Empty(t, p.Must("kubectl", "get", "nodes", "-o", "name"))

	p.Must("rm", "roots/node1/etc/manifests/etcd.yaml", "roots/node3/etc/manifests/etcd.yaml")
	require.Contains(t, step("remove-node", "", 2, nil, "-e", "node=node3 confirm=true").Output, "etcd is not kubeadm's own")
	members("node3 node1 node4", "node2")
	require.Contains(t, step("cluster", "", 2, nil).Output, "etcd is not kubeadm's own")
	gone := "pre_clean kubeadm-reset post_clean"
	step("reset", "", 0, seen{"node1": gone, "node2": gone, "node3": gone}, "-e", "confirm=true")
	require.Empty(t, p.Must("find", ".", "-name", "pwned"))
}
