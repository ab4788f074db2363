//go:build vm

package tests

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// bootVMs starts Debian guests that can reach only each other, and returns their SSH ports.
func bootVMs(t *testing.T, p *project, count int) (ports []int) {
	dir := filepath.Join(lab.Root(), ".lab", "vm")
	require.FileExists(t, dir+"/disk.img", "run make test-vm")
	link, err := lab.FreePort()
	require.NoError(t, err)
	for n := 1; n <= count; n++ {
		port, err := lab.FreePort()
		require.NoError(t, err)
		stop, err := lab.Serve(port, p.path(fmt.Sprint("vm", n, ".log")), "qemu-system-x86_64", "-accel",
			"tcg", "-smp", "2", "-m", "2560", "-nographic",
			"-kernel", dir+"/kernel", "-initrd", dir+"/initrd", "-append", "root=/dev/vda rw console=ttyS0 mitigations=off quiet",
			"-drive", "file="+dir+"/disk.img,format=raw,if=virtio,snapshot=on",
			"-nic", fmt.Sprintf("user,model=virtio-net-pci,mac=52:54:00:00:00:01,restrict=on,hostfwd=tcp:127.0.0.1:%d-:22", port),
			"-nic", fmt.Sprintf("socket,model=virtio-net-pci,mac=52:54:00:00:01:0%d,%s=127.0.0.1:%d", n,
				map[int]string{1: "listen", 2: "connect"}[n], link))
		require.NoError(t, err)
		t.Cleanup(stop)
		ports = append(ports, port)
	}
	p.write("inventory/group_vars/all/ssh.yml",
		"ansible_host: 127.0.0.1\nansible_user: root\nansible_timeout: 40\nansible_ssh_private_key_file: "+dir+"/key\n"+
			"ansible_ssh_common_args: -o StrictHostKeyChecking=accept-new\n")
	for _, port := range ports {
		require.Eventually(t, func() bool {
			return p.try("exec", "-i", fmt.Sprintf("vm:%d,", port), "-e", "@inventory/group_vars/all/ssh.yml",
				"-e", "ansible_timeout=5", "vm", "--", "true").code == 0
		}, 3*time.Minute, time.Second)
	}
	return ports
}

func (p *project) on(host, script string, flags ...string) string {
	return p.run(slices.Concat([]string{"exec", "-i", "inventory", host}, flags, []string{"--", script})...).tasks[0].Result.Stdout
}

func TestVMSystemModules(t *testing.T) {
	p := newProject(t)
	p.write("inventory/hosts", fmt.Sprintf("vm:%d\n", bootVMs(t, p, 1)[0]))
	p.write("files/key.pub", p.must("cat", lab.Root()+"/.lab/vm/key.pub"))
	cases := []contractCase{
		{"package", `package { name = "lab-hello" ; update_cache = true }`, "", "dpkg -r lab-hello", "dpkg -s lab-hello"},
		{
			"service", `service { name = "cron" ; state = "started" ; enabled = true ; daemon_reload = true }`,
			"systemctl disable --now cron", "systemctl stop cron", "systemctl is-active cron && systemctl is-enabled cron",
		},
		{"group", `group { name = "ops" ; gid = 2000 }`, "", "groupmod -g 2001 ops", "getent group ops | grep :2000:"},
		{
			"user", `user { name = "ann" ; groups = ["sudo"] ; shell = "/bin/bash" ; password = "$6$x$y" }`,
			"", "usermod -G '' -p '!' ann", "id ann | grep sudo && grep '^ann:.6' /etc/shadow",
		},
		{
			"authorized_key", `authorized_key { user = "bob" ; key = file("key.pub") }`, "useradd -m -s /bin/sh bob",
			"rm -r ~bob/.ssh", "[ $(stat -c %U%a ~bob/.ssh/authorized_keys) = bob600 ]",
		},
		{
			"owner", `copy { content = "x" ; dest = "/srv/owned" ; owner = "bob" ; group = "bob" }`, "",
			"chown root /srv/owned", "[ $(stat -c %U%G /srv/owned) = bobbob ]",
		},
		{
			"sysctl", `sysctl { name = "vm.swappiness" ; value = 11 }`, "", "sysctl -w vm.swappiness=12",
			"[ $(sysctl -n vm.swappiness) = 11 ]",
		},
		{
			"modprobe", `modprobe { name = "dummy" ; persistent = "present" }`, "", "modprobe -r dummy",
			"grep ^dummy /proc/modules /etc/modules-load.d/dummy.conf",
		},
		{
			"mount", `mount { path = "/mnt/a b" ; src = "tmpfs" ; fstype = "tmpfs" ; state = "mounted" }`,
			"", "umount '/mnt/a b'", "mountpoint '/mnt/a b'",
		},
		{"hostname", `hostname { name = "renamed" }`, "", "hostname other", "[ $(hostname) = renamed ]"},
		{
			"cron", `cron { name = "n" ; job = "true" ; user = "bob" ; special_time = "daily" }`, "",
			"crontab -u bob -r", "crontab -u bob -l | grep '@daily true'",
		},
	}
	p.write("site.hcl", playOf(cases, ""))
	checkContract(t, p, cases, func(script string) string { return p.on("vm", script) }, func() any {
		return p.on("vm", "cat /etc/passwd /etc/group /etc/fstab /proc/mounts /proc/sys/vm/swappiness; hostname; dpkg -l | wc -l; systemctl is-active cron; ls -l /srv")
	}, "-i", "inventory", "site.hcl")

	p.write("files/large", strings.Repeat("x", 300_000))
	t.Run("passwords and sudo", func(t *testing.T) {
		p.on("vm", "echo ann:login-canary | chpasswd; echo 'bob ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/bob")
		asAnn := []string{"-e", "ansible_user=ann ansible_password=login-canary"}
		require.Equal(t, "ann", p.on("vm", "id -un", asAnn...))
		require.Equal(t, "root", p.on("vm", "id -un", "-e", "ansible_user=bob", "-b"))
		require.Equal(t, "bob",
			p.on("vm", "id -un", append(asAnn, "-b", "--become-user", "bob", "-e", "ansible_become_password=login-canary")...))
		for password, want := range map[string]string{"": "Give -K", "not-hers": "the sudo password is wrong"} {
			require.Contains(t,
				p.try(append(asAnn, "exec", "-i", "inventory", "vm", "-b", "-e", "ansible_become_password="+password,
					"--", "true")...).output, want)
		}
		p.write("site.hcl",
			playOf([]contractCase{{name: "large", module: `copy { src = "large" ; dest = "/root/large" }`}}, "become = true\n"))
		p.run(append(asAnn, "-i", "inventory", "site.hcl", "-e", "ansible_become_password=login-canary")...)
	})
	t.Run("a full disk and a read-only one", func(t *testing.T) {
		p.write("site.hcl", playOf([]contractCase{{name: "large", module: `copy { src = "large" ; dest = "/mnt/small/f" }`}}, ""))
		for setup, want := range map[string]string{"size=64k": "No space left", "ro": "Read-only"} {
			p.on("vm", "mkdir -p /mnt/small; mount -t tmpfs x /mnt/small; echo old >/mnt/small/f; mount -o remount,"+setup+" /mnt/small")
			require.Contains(t, p.try("-i", "inventory", "site.hcl").output, want)
			require.Equal(t, "f\nold", p.on("vm", "ls -A /mnt/small; cat /mnt/small/f; umount /mnt/small"))
		}
	})
	t.Run("reboot", func(t *testing.T) {
		before := p.on("vm", "cat /proc/sys/kernel/random/boot_id")
		p.write("site.hcl", playOf([]contractCase{{name: "reboot", module: "reboot {}"}}, ""))
		p.run("-i", "inventory", "site.hcl", "-e", "ansible_timeout=5")
		require.NotEqual(t, before, p.on("vm", "cat /proc/sys/kernel/random/boot_id"))
		p.on("vm", "mountpoint '/mnt/a b' && grep ^dummy /proc/modules")
	})
}

const vmCluster = `
kube_bootstrap: true
kube_cni_bin_dir: /usr/lib/cni
kube_cni_manifest: files/cni.yaml
kubeadm_init_phases_skip: [addon/coredns, addon/kube-proxy]
metrics_server_enabled: true
kube_wait_ready: false
kubeadm_config:
  InitConfiguration: &node
    nodeRegistration: {imagePullPolicy: Never}
    timeouts: {controlPlaneComponentHealthCheck: 15m, kubernetesAPICall: 5m, kubeletHealthCheck: 10m}   # software emulation is slow
  JoinConfiguration: *node
  ClusterConfiguration:
    controllerManager: &alone {extraArgs: [{name: leader-elect, value: "false"}]}
    scheduler: *alone
# conda-forge's etcd is too old for the probes that kubeadm writes, and an emulated API server too slow for its own.
kubeadm_patches:
  - {target: kube-apiserver, type: json, patch: [{op: remove, path: /spec/containers/0/livenessProbe}]}
  - target: etcd
    patch:
      spec:
        containers:
          - {name: etcd, livenessProbe: &probe {httpGet: {path: /health}}, readinessProbe: *probe, startupProbe: *probe}
`

func TestVMClusterLifeCycle(t *testing.T) {
	p := newProject(t)
	ports := bootVMs(t, p, 2)
	for _, name := range []string{"kubeadm", "kubelet", "kubectl"} {
		program, err := lab.Tool(name)
		require.NoError(t, errors.Join(err, os.MkdirAll(p.path("bin"), 0o755), os.Symlink(program, p.path("bin/"+name))))
	}
	p.write("inventory/group_vars/all/cluster.yml", fmt.Sprintf("%skube_binaries_dir: %s\nkube_version: %s\netcd_image_tag: %s-0\n",
		vmCluster, p.path("bin"), p.must("kubeadm", "version", "-o", "short"), strings.Fields(p.must("etcd", "--version"))[2]))
	p.write("inventory/files/cni.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: cni, namespace: kube-system}\n")
	p.write("cluster.hcl", p.must("cat", lab.Root()+"/examples/hooks/cluster.hcl"))
	one := fmt.Sprintf("[kube_control_plane]\nnode1:%d ip=192.0.2.1\n", ports[0])
	both := one + fmt.Sprintf("[kube_node]\nnode2:%d ip=192.0.2.2\n", ports[1])
	p.write("inventory/hosts", both)
	p.on("all", `for image in /opt/images/*; do ctr -n k8s.io images import $image; done; mkdir -p /etc/cni/net.d
		echo '{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "ipam": {"type": "host-local", "subnet": "10.233.64.0/24"}}]}' >/etc/cni/net.d/lab.conflist`)
	kubectl := func(args string) string {
		return p.on("node1", "kubectl --kubeconfig /etc/kubernetes/admin.conf "+args)
	}

	p.write("inventory/hosts", one)
	p.run("-i", "inventory", "cluster.hcl")
	kubectl("-n kube-system get configmap/cni deploy/metrics-server")
	p.write("inventory/hosts", both)
	require.NotRegexp(t, `\b[a-z0-9]{6}\.[a-z0-9]{16}\b`, p.run("-i", "inventory", "cluster.hcl", "--diff").output)
	kubectl("wait --for=condition=Ready node/node1 node/node2 --timeout=180s")
	require.Equal(t, "pre_init\npre_guest\npost_install", p.on("node1", "cat /var/log/cluster-hooks.log"))
	require.Equal(t, "pre_join\npost_join", p.on("node2", "cat /var/log/cluster-hooks.log"))
	require.Zero(t, p.run("-i", "inventory", "cluster.hcl").changed)

	p.run("-i", "inventory", "builtin:remove-node.hcl", "-e", "node=node2 confirm=true")
	require.Equal(t, "node/node1", kubectl("get nodes -o name"))
	p.run("-i", "inventory", "builtin:reset.hcl", "-e", "confirm=true")
	p.on("node1", "[ ! -e /etc/kubernetes/admin.conf ]")
}
