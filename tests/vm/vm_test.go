//go:build vm

package vm

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// bootVMs starts Debian guests that can reach only each other, and returns their SSH ports.
func bootVMs(t *testing.T, p *labtest.Project, count int) (ports []int) {
	guests, err := lab.StartGuests(p.Path("guests"), slices.Repeat([]lab.Size{{CPUs: 2, MemoryMiB: 2560}}, count)...)
	require.NoError(t, err)
	for _, guest := range guests {
		t.Cleanup(guest.Stop)
		ports = append(ports, guest.SSHPort)
	}
	p.Write("inventory/group_vars/all/ssh.yml", lab.GuestLogin())
	return ports
}

func on(p *labtest.Project, host, script string, flags ...string) string {
	return p.Run(slices.Concat([]string{"exec", "-i", "inventory", host}, flags, []string{"--", script})...).Tasks[0].Result.Stdout
}

func TestVMSystemModules(t *testing.T) {
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", fmt.Sprintf("vm:%d\n", bootVMs(t, p, 1)[0]))
	p.Write("files/key.pub", p.Must("cat", lab.GuestFile("key.pub")))
	cases := []labtest.ContractCase{
		{Name: "package", Module: `package { name = "lab-hello" ; update_cache = true }`, Drift: "dpkg -r lab-hello", Verify: "dpkg -s lab-hello"},
		{
			Name: "service", Module: `service { name = "cron" ; state = "started" ; enabled = true ; daemon_reload = true }`,
			Setup: "systemctl disable --now cron", Drift: "systemctl stop cron", Verify: "systemctl is-active cron && systemctl is-enabled cron",
		},
		{Name: "group", Module: `group { name = "ops" ; gid = 2000 }`, Drift: "groupmod -g 2001 ops", Verify: "getent group ops | grep :2000:"},
		{
			Name: "user", Module: `user { name = "ann" ; groups = ["sudo"] ; shell = "/bin/bash" ; password = "$6$x$y" }`, Drift: "usermod -G '' -p '!' ann", Verify: "id ann | grep sudo && grep '^ann:.6' /etc/shadow",
		},
		{
			Name: "authorized_key", Module: `authorized_key { user = "bob" ; key = file("key.pub") }`, Setup: "useradd -m -s /bin/sh bob",
			Drift: "rm -r ~bob/.ssh", Verify: "[ $(stat -c %U%a ~bob/.ssh/authorized_keys) = bob600 ]",
		},
		{
			Name: "owner", Module: `copy { content = "x" ; dest = "/srv/owned" ; owner = "bob" ; group = "bob" }`,
			Drift: "chown root /srv/owned", Verify: "[ $(stat -c %U%G /srv/owned) = bobbob ]",
		},
		{
			Name: "sysctl", Module: `sysctl { name = "vm.swappiness" ; value = 11 }`, Drift: "sysctl -w vm.swappiness=12",
			Verify: "[ $(sysctl -n vm.swappiness) = 11 ]",
		},
		{
			Name: "modprobe", Module: `modprobe { name = "dummy" ; persistent = "present" }`, Drift: "modprobe -r dummy",
			Verify: "grep ^dummy /proc/modules /etc/modules-load.d/dummy.conf",
		},
		{
			Name: "mount", Module: `mount { path = "/mnt/a b" ; src = "tmpfs" ; fstype = "tmpfs" ; state = "mounted" }`, Drift: "umount '/mnt/a b'", Verify: "mountpoint '/mnt/a b'",
		},
		{Name: "hostname", Module: `hostname { name = "renamed" }`, Drift: "hostname other", Verify: "[ $(hostname) = renamed ]"},
		{
			Name: "cron", Module: `cron { name = "n" ; job = "true" ; user = "bob" ; special_time = "daily" }`,
			Drift: "crontab -u bob -r", Verify: "crontab -u bob -l | grep '@daily true'",
		},
	}
	p.Write("site.hcl", labtest.PlayOf(cases, ""))
	labtest.CheckContract(t, p, cases, func(script string) string { return on(p, "vm", script) }, func() any {
		return on(p, "vm", "cat /etc/passwd /etc/group /etc/fstab /proc/mounts /proc/sys/vm/swappiness; hostname; dpkg -l | wc -l; systemctl is-active cron; ls -l /srv")
	}, "-i", "inventory", "site.hcl")

	p.Write("files/large", strings.Repeat("x", 300_000))
	t.Run("passwords and sudo", func(t *testing.T) {
		on(p, "vm", "echo ann:login-canary | chpasswd; echo 'bob ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/bob")
		asAnn := []string{"-e", "ansible_user=ann ansible_password=login-canary"}
		require.Equal(t, "ann", on(p, "vm", "id -un", asAnn...))
		require.Equal(t, "root", on(p, "vm", "id -un", "-e", "ansible_user=bob", "-b"))
		require.Equal(t, "bob",
			on(p, "vm", "id -un", append(asAnn, "-b", "--become-user", "bob", "-e", "ansible_become_password=login-canary")...))
		for password, want := range map[string]string{"": "Give -K", "not-hers": "the sudo password is wrong"} {
			require.Contains(t,
				p.Try(append(asAnn, "exec", "-i", "inventory", "vm", "-b", "-e", "ansible_become_password="+password,
					"--", "true")...).Output, want)
		}
		p.Write("site.hcl",
			labtest.PlayOf([]labtest.ContractCase{{Name: "large", Module: `copy { src = "large" ; dest = "/root/large" }`}}, "become = true\n"))
		p.Run(append(asAnn, "-i", "inventory", "site.hcl", "-e", "ansible_become_password=login-canary")...)
	})
	t.Run("a login shell that is no sh, and endless output through sudo", func(t *testing.T) {
		on(p, "vm", "chsh -s /bin/tcsh bob")
		require.Equal(t, "a!b", on(p, "vm", "echo 'a!b'", "-e", "ansible_user=bob"))
		require.Contains(t, p.Try("exec", "-i", "inventory", "vm", "-b", "--become-user", "ann", "--", "yes").Output,
			"the command was stopped")
	})
	t.Run("dnf and OpenRC", func(t *testing.T) { checkOtherManagers(t, &labtest.Project{T: t, Dir: p.Dir, Env: p.Env}) })
	t.Run("a full disk and a read-only one", func(t *testing.T) {
		p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "large", Module: `copy { src = "large" ; dest = "/mnt/small/f" }`}}, ""))
		for setup, want := range map[string]string{"size=64k": "No space left", "ro": "Read-only"} {
			on(p, "vm", "mkdir -p /mnt/small; mount -t tmpfs x /mnt/small; echo old >/mnt/small/f; mount -o remount,"+setup+" /mnt/small")
			require.Contains(t, p.Try("-i", "inventory", "site.hcl").Output, want)
			require.Equal(t, "f\nold", on(p, "vm", "ls -A /mnt/small; cat /mnt/small/f; umount /mnt/small"))
		}
	})
	t.Run("reboot", func(t *testing.T) {
		before := on(p, "vm", "cat /proc/sys/kernel/random/boot_id")
		p.Write("site.hcl", labtest.PlayOf([]labtest.ContractCase{{Name: "reboot", Module: "reboot {}"}}, ""))
		p.Run("-i", "inventory", "site.hcl", "-e", "ansible_timeout=5")
		require.NotEqual(t, before, on(p, "vm", "cat /proc/sys/kernel/random/boot_id"))
		on(p, "vm", "mountpoint '/mnt/a b' && grep ^dummy /proc/modules")
	})
}

const otherManagers = `set -e
cd /tmp
printf 'Name: lab-rpm\nVersion: 1\nRelease: 1\nSummary: s\nLicense: MIT\nBuildArch: noarch\n%%description\nd\n%%files\n' >lab.spec
rpmbuild -bb --quiet --define '_rpmdir /opt/rpms' lab.spec
createrepo_c -q /opt/rpms
mkdir -p /etc/yum.repos.d /run/openrc
printf '[lab]\nbaseurl=file:///opt/rpms\ngpgcheck=0\n' >/etc/yum.repos.d/lab.repo
printf '#!/sbin/openrc-run\nstart() { touch /run/lab; }\nstop() { rm /run/lab; }\n' >/etc/init.d/lab
chmod +x /etc/init.d/lab
(cd /run/openrc; touch softlevel; mkdir -p starting started stopping inactive wasinactive failed hotplugged daemons options exclusive scheduled tmp)
mv /run/systemd/system /run/systemd/hidden
`

// checkOtherManagers has the guest pass for a host with dnf and without systemd.
func checkOtherManagers(t *testing.T, p *labtest.Project) {
	on(p, "vm", otherManagers)
	defer on(p, "vm", "mv /run/systemd/hidden /run/systemd/system")
	for _, cases := range [][]labtest.ContractCase{{
		{Name: "install", Module: `package { name = "lab-rpm" ; use = "dnf" ; update_cache = true }`, Drift: "rpm -e lab-rpm", Verify: "rpm -q lab-rpm"},
		{
			Name: "start", Module: `service { name = "lab" ; state = "started" ; enabled = true }`, Drift: "rc-service lab stop",
			Verify: "ls /run/lab /etc/runlevels/default/lab",
		},
	}, {
		{Name: "remove", Module: `package { name = "lab-rpm" ; use = "dnf" ; state = "absent" }`, Drift: "rpm -i /opt/rpms/noarch/*", Verify: "! rpm -q lab-rpm"},
		{
			Name: "stop", Module: `service { name = "lab" ; state = "stopped" ; enabled = false }`, Drift: "rc-update add lab default",
			Verify: "[ ! -e /run/lab -a ! -e /etc/runlevels/default/lab ]",
		},
	}} {
		p.Write("site.hcl", labtest.PlayOf(cases, ""))
		labtest.CheckContract(t, p, cases, func(script string) string { return on(p, "vm", script) },
			func() any { return on(p, "vm", "rpm -qa; ls /run /etc/runlevels/default") }, "-i", "inventory", "site.hcl")
	}
}
