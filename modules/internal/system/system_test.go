package system

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/modules/internal/moduletest"
)

func TestMounts(t *testing.T) {
	const line = "/dev/a /data ext4 defaults 0 0"
	host := moduletest.Host{
		Files: map[string]string{"/etc/": "", "/data/": "", "/new/": "", "/etc/fstab": line +
			" # ours\n/s1 none swap sw\n/s2 none swap sw\n"},
		Queries: map[string]string{"cat /proc/self/mounts": line + "\n"},
	}
	for args, want := range map[string][2]string{
		`path: /data/, src: /dev/a, state: mounted`:          {},
		`path: /data, src: /dev/a, state: mounted, opts: ro`: {"/dev/a /data ext4 ro 0 0\n/s1", "mount -o remount,ro -- /data"},
		`path: /data, src: /dev/b, state: mounted`:           {"/dev/b /data", "mount -o remount -- /data"},
		`path: /new, state: remounted`:                       {"", "/new is not mounted, so it cannot be remounted"},
		`path: /data, state: absent, fstab: /etc/other`:      {},
		`path: /a&b c, src: x, state: present`:               {line + " # ours\n/s1 none swap sw\n/s2 none swap sw\nx /a\\046b\\040c ext4", ""},
		`path: /data, src: /dev/b, state: ephemeral`:         {"", "/data is mounted from /dev/a. Unmount it first"},
		`path: /new, src: /dev/b, state: ephemeral`:          {"", "mount -t ext4 -o defaults -- /dev/b /new"},
		`path: /data, state: remounted`:                      {"", "mount -o remount -- /data"},
		`path: /data, state: unmounted`:                      {"", "umount -- /data"},
		`path: /data, state: absent`:                         {"/s1", "umount -- /data; rmdir -- /data"},
		`path: none, src: /s1, state: absent_from_fstab`:     {line + " # ours\n/s2", ""},
	} {
		plan, ran := host.Do(t, mountModule(), "fstype: ext4, "+args)
		assert.Equal(t, want[1], ran, args)
		if assert.Equal(t, want[0] != "", len(plan.Files) > 0, args) && want[0] != "" {
			assert.True(t, strings.HasPrefix(string(plan.Files[0].Content), want[0]), "%s: %s", args, plan.Files[0].Content)
		}
	}
}

// failingHost cannot run any command.
type failingHost struct {
	moduletest.Host
	written string
}

func (*failingHost) Run(context.Context, module.Command) (module.Output, error) {
	return module.Output{}, transport.ErrBecome
}

func (h *failingHost) Apply(_ context.Context, changes ...module.FileChange) error {
	h.written = string(changes[0].Content)
	return nil
}

func TestAMountThatFailsLeavesTheOldFstab(t *testing.T) {
	host := &failingHost{Host: moduletest.Host{Files: map[string]string{"/etc/fstab": "# old\n", "/new/": ""}}}
	m := mountModule()
	plan, err := m.Plan(t.Context(), &module.Call{Host: host,
		Args: moduletest.Args(t, m, "path: /new, src: x, fstype: nfs, state: mounted")})
	require.NoError(t, err)
	require.Error(t, plan.Act(t.Context(), &plan.Result))
	require.Equal(t, "# old\n", host.written)
}

func TestKernelAndCrontab(t *testing.T) {
	host := moduletest.Host{
		Files: map[string]string{"/etc/": "", "/etc/sysctl.conf": "a.b = 1\n", "/proc/sys/a/flush": ""},
		Queries: map[string]string{
			"cat /proc/sys/a/b": "0\n", "cat /proc/sys/a/eth0.1/c": "1\t2\n", "cat /proc/modules": "br_netfilter 1\n",
			"modprobe -n -v builtin": "",
			"crontab -u ann -l":      "A=\"1\"\n* * * * * true\n",
		},
	}
	guard := "sh -c " + guardedCrontab + " " + fileplan.ContentOf([]byte(host.Queries["crontab -u ann -l"])).SHA256 + " "
	for _, c := range []struct {
		module     *module.Module
		args, want string
	}{
		{sysctlModule(), `name: a.b, value: "yes"`, "sysctl -w a.b=1"},
		{sysctlModule(), `name: a.eth0/1.c, value: 1 2`, ""},
		{sysctlModule(), `name: x.y, value: 1`, "the kernel has no parameter x.y. Is its module loaded?"},
		{sysctlModule(), `name: x.y, value: 1, ignoreerrors: true`, ""},
		{sysctlModule(), `name: a.flush, value: 1`, "sysctl -w a.flush=1"},
		{sysctlModule(), `name: a.b, value: " "`, "value is required"},
		{sysctlModule().ForAnsible(), `name: a.b, value: 1`, "sysctl -p /etc/sysctl.conf"},
		{sysctlModule().ForAnsible(), `name: a.*.c, value: 1`, "sysctl -p /etc/sysctl.conf"},
		{sysctlModule().ForAnsible(), `name: a.b, value: 1, sysctl_set: true`, "sysctl -w a.b=1; sysctl -p /etc/sysctl.conf"},
		{modprobeModule(), `name: br-netfilter`, ""},
		{modprobeModule(), `name: builtin`, ""},
		{modprobeModule(), `name: dummy, params: a=1 b=2`, "modprobe dummy a=1 b=2"},
		{cronModule(), `user: ann, name: n, job: "true"`, guard + "crontab -u ann < A=\"1\"\n#Ansible: n\n* * * * * true"},
		{cronModule(), `user: ann, name: B, job: b, env: true, insertafter: A`, guard + "crontab -u ann < A=\"1\"\nB=\"b\"\n* * * * * true"},
		{cronModule(), `user: bob, name: n, job: "true"`, "cannot read the crontab: "},
	} {
		_, ran := host.Do(t, c.module, c.args)
		assert.Equal(t, c.want, ran, c.args)
	}
}
