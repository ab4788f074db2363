//go:build vm

package vm

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

const withSwap = `set -e
dd if=/dev/zero of=/swap bs=1M count=8 status=none
chmod 600 /swap
mkswap -q /swap
echo '/swap none swap sw 0 0' >>/etc/fstab
swapon -a`

const prepareNode = `play "Prepare" {
  hosts = "all"
  role "kubeadm/system" { vars = { kube_packages = [] } }
}
`

// TestKernel changes the kernel's settings, modules, mounts and swap, and sees that all of it outlasts a reboot.
func TestKernel(t *testing.T) {
	p := labtest.NewProject(t)
	guest, err := lab.StartGuest(p.Path("console"))
	require.NoError(t, err)
	t.Cleanup(guest.Stop)
	p.Write("hosts", guest.Inventory())
	on := func(script string) string {
		out, err := guest.Run(script)
		require.NoError(t, err)
		return out
	}

	cases := []labtest.ContractCase{
		{
			Name: "sysctl", Module: `sysctl { name = "vm.swappiness" ; value = 11 }`,
			Drift: "sysctl -w vm.swappiness=12", Verify: "[ $(sysctl -n vm.swappiness) = 11 ]",
		},
		{
			Name: "modprobe", Module: `modprobe { name = "dummy" ; persistent = "present" }`,
			Drift: "modprobe -r dummy", Verify: "grep ^dummy /proc/modules",
		},
		{
			Name: "mount", Module: `mount { path = "/mnt/a b" ; src = "tmpfs" ; fstype = "tmpfs" ; state = "mounted" }`,
			Drift: "umount '/mnt/a b'", Verify: "mountpoint '/mnt/a b'",
		},
	}
	snapshot := func() any {
		return on("cat /etc/fstab /proc/sys/vm/swappiness; grep mnt /proc/mounts; grep -c ^dummy /proc/modules; true")
	}
	p.Write("modules.hcl", labtest.PlayOf(cases, ""))
	labtest.CheckContract(t, p, cases, on, snapshot, "-i", "hosts", "modules.hcl")

	on(withSwap)
	// The guest can fetch nothing, so the role is to find the CNI plug-ins there.
	on("install -D /dev/null /opt/cni/bin/bridge")
	p.Write("node.hcl", prepareNode)
	requireNodeSettings := func() {
		t.Helper()
		require.Empty(t, on("swapon --noheadings"))
		require.Equal(t, "1\n1", on("sysctl -n net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables"))
		require.Zero(t, p.Run("-i", "hosts", "node.hcl").Changed)
	}
	p.Run("-i", "hosts", "node.hcl")
	requireNodeSettings()

	before := on("cat /proc/sys/kernel/random/boot_id")
	p.Write("reboot.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "reboot", Module: "reboot {}"}}, ""))
	p.Run("-i", "hosts", "reboot.hcl")
	require.NotEqual(t, before, on("cat /proc/sys/kernel/random/boot_id"))
	for _, c := range cases {
		on(c.Verify)
	}
	requireNodeSettings()
}
