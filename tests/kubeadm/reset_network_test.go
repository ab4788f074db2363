package kubeadm

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

const ownRules = `*nat
:POSTROUTING ACCEPT [0:0]
:MY-KUBE-RULES - [0:0]
-A POSTROUTING -j MY-KUBE-RULES
-A POSTROUTING -m comment --comment "for KUBE-people" -j MASQUERADE
`

const networkRules = `:KUBE-SERVICES - [0:0]
:cali-nat-outgoing - [0:0]
-A POSTROUTING -m comment --comment "kubernetes service portals" -j KUBE-SERVICES
-A POSTROUTING -s 10.233.64.4/32 -m comment --comment "name: \"lab\"" -j CNI-0a1b
-A POSTROUTING -m comment --comment "cali:O3lY" -j ACCEPT
-A KUBE-SERVICES -j RETURN
`

// The script sees only stand-ins for the programs that change a network. make test-live runs it on real nodes.
func TestResetRemovesOnlyTheClustersNetwork(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	busybox, err := lab.Tool("busybox")
	require.NoError(t, err)
	standIn := func(name, script string) {
		p.Write("bin/"+name, "#!/bin/sh\n"+script)
		require.NoError(t, os.Chmod(p.Path("bin/"+name), 0o755))
	}
	standIn("iptables-save", "cat rules")
	standIn("iptables-restore", "cat >restored")
	standIn("ip", `case $* in
  "link show cni0" | "link show kube-ipvs0") ;;
  "link show"*) exit 1 ;;
  "-o address") printf '2: eth0 inet 192.0.2.10/24 brd\n2: eth0 inet 192.0.2.1/32 scope\n' ;;
  "-o link") printf '3: calie7062086b7d@if2: <UP>\n4: calibration@eth0: <UP>\n5: lxcbr0: <UP>\n6: lxc0123456789ab@if2: <UP>\n' ;;
  "-4 route show proto 80") echo blackhole 10.233.102.128/26 ;;
  "-6 route show proto 80") exit 1 ;;
  *) echo "$*" >>log ;;
esac`)
	for _, name := range []string{"cat", "cut", "grep", "rm", "tail", "tr"} {
		require.NoError(t, os.Symlink(busybox, p.Path("bin/"+name)))
	}
	p.Write("rules", ownRules+networkRules+"COMMIT\n")
	p.Write("net.d/10-calico.conflist", "")
	clean := func() (string, error) {
		cmd := p.Command("/bin/sh", lab.Root()+"/roles/kubeadm/leave/clean/files/clean-network.sh", p.Path("bin"), "net.d", "192.0.2.1")
		cmd.Env = []string{"PATH=" + p.Path("bin")}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}

	out, err := clean()
	require.Error(t, err)
	require.Contains(t, out, "IPVS rules are still there")
	standIn("ipvsadm", `echo "$*" >>log`)
	out, err = clean()
	require.NoError(t, err, out)
	require.Equal(t, ownRules+"COMMIT\n", p.Read("restored"))
	require.Equal(t, `--clear
link delete kube-ipvs0
link delete cni0
link delete calie7062086b7d
link delete lxc0123456789ab
-4 route flush proto 80
address delete 192.0.2.1/32 dev eth0
`, p.Read("log"))
	require.NoFileExists(t, p.Path("net.d/10-calico.conflist"))
}
