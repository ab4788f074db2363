package system

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/modules/internal/moduletest"
)

func TestWhichPackagesCountAsInstalled(t *testing.T) {
	const (
		dpkg = "curl 7.88-1 amd64 installed\nlibc6 2.36-9 i386 installed\ngone 1 all config-files\nnever  amd64 not-installed\n"
		rpm  = "kubelet 1.34.3-150 x86_64\n"
		apk  = "py3-pip-23.1-r0\n"
	)
	for spec, want := range map[string]bool{
		"curl": true, "curl=7.88-1": true, "curl=7.*": true, "curl=8*": false, "cur": false, "lib*": true, "libc6:i386": true,
		"libc6:amd64": false, "gone": false, "never": false, "kubelet-1.34.3": true, "kubelet-1.34*": true, "kubelet-1.33.0": false,
		"kubelet.x86_64": true, "kubelet-*": false, "py3-pip": true, "py3-pip=23.1-r0": true, "py3": false,
	} {
		assert.Equal(t, want, parseInstalled(dpkg+rpm+apk).has(spec), spec)
	}
}

func TestPackages(t *testing.T) {
	host := moduletest.Host{Queries: map[string]string{"r_managers": "apk", "apk info": "curl-8.1-r0\n"}}
	for args, want := range map[string]string{
		`name: curl, update_cache: true`: "", `name: "curl, git"`: "apk add git", `name: [curl, git], state: removed`: "apk del curl",
		`name: git, update_cache: true`: "apk update; apk add git", `name: "*", state: latest`: "apk upgrade",
		`name: curl, state: latest`: "apk add --upgrade curl", `name: "*", state: absent`: `the name "*" must stand alone, with state "latest"`,
	} {
		_, ran := host.Do(t, packageModule(), args)
		assert.Equal(t, want, ran, args)
	}
}

func TestServices(t *testing.T) {
	for _, c := range []struct{ unit, args, want string }{
		{"active enabled", "state: started, enabled: true", ""},
		{"failed disabled", "state: started, enabled: true", "systemctl enable -- a; systemctl start -- a"},
		{"active static", "enabled: true", ""},
		{"inactive enabled", "state: reloaded", "systemctl start -- a"},
		{"deactivating enabled", "state: stopped, enabled: false", "systemctl disable -- a; systemctl stop -- a"},
		{"active enabled", "state: restarted, daemon_reload: true", "systemctl daemon-reload; systemctl restart -- a"},
	} {
		states := strings.Fields(c.unit)
		host := moduletest.Host{Queries: map[string]string{
			"r_managers": "systemd", "systemctl show": "LoadState=loaded\nActiveState=" + states[0] + "\nUnitFileState=" + states[1] + "\n",
		}}
		plan, ran := host.Do(t, serviceModule(), "name: a, "+c.args)
		assert.Equal(t, c.want, ran, c)
		assert.Equal(t, states[0], plan.Values["status"].Field("ActiveState").AsString())
	}
	openRC := moduletest.Host{Queries: map[string]string{"r_managers": "rc-service", "rc-service": ""}}
	_, ran := openRC.Do(t, serviceModule(), "name: a, state: restarted, sleep: 2, args: -v, enabled: true")
	assert.Equal(t, "rc-update add a default; rc-service a stop -v; sleep 2; rc-service a start -v", ran)
}

func TestMounts(t *testing.T) {
	const line = "/dev/a /data ext4 defaults 0 0"
	host := moduletest.Host{
		Files:   map[string]string{"/etc/": "", "/data/": "", "/new/": "", "/etc/fstab": line + " # ours\n/s1 none swap sw\n/s2 none swap sw\n"},
		Queries: map[string]string{"cat /proc/self/mounts": line + "\n"},
	}
	for args, want := range map[string][2]string{
		`path: /data/, src: /dev/a, state: mounted`:          {},
		`path: /data, src: /dev/a, state: mounted, opts: ro`: {"/dev/a /data ext4 ro 0 0\n/s1", "mount -o remount,ro -- /data"},
		`path: /data, src: /dev/b, state: mounted`:           {"/dev/b /data", "umount -- /data; mount -t ext4 -o defaults -- /dev/b /data"},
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
	plan, err := m.Plan(t.Context(), &module.Call{Host: host, Args: moduletest.Args(t, m, "path: /new, src: x, fstype: nfs, state: mounted")})
	require.NoError(t, err)
	require.Error(t, plan.Act(t.Context(), &plan.Result))
	require.Equal(t, "# old\n", host.written)
}

func TestKernelAndCrontab(t *testing.T) {
	host := moduletest.Host{
		Files: map[string]string{"/etc/": "", "/etc/sysctl.conf": "a.b = 1\n"},
		Queries: map[string]string{
			"cat /proc/sys/a/b": "0\n", "cat /proc/sys/a/eth0.1/c": "1\t2\n", "cat /proc/modules": "br_netfilter 1\n", "modprobe -n -v builtin": "",
			"crontab -u ann -l": "A=\"1\"\n* * * * * true\n",
		},
	}
	for _, c := range []struct {
		module     *module.Module
		args, want string
	}{
		{sysctlModule(), `name: a.b, value: "yes"`, "sysctl -w a.b=1"},
		{sysctlModule(), `name: a.eth0/1.c, value: 1 2`, ""},
		{sysctlModule(), `name: x.y, value: 1`, "the kernel has no parameter x.y. Is its module loaded?"},
		{sysctlModule(), `name: x.y, value: 1, ignoreerrors: true`, ""},
		{modprobeModule(), `name: br-netfilter`, ""},
		{modprobeModule(), `name: builtin`, ""},
		{modprobeModule(), `name: dummy, params: a=1 b=2`, "modprobe dummy a=1 b=2"},
		{cronModule(), `user: ann, name: n, job: "true"`, "crontab -u ann - < A=\"1\"\n#Ansible: n\n* * * * * true"},
		{cronModule(), `user: ann, name: B, job: b, env: true, insertafter: A`, "crontab -u ann - < A=\"1\"\nB=\"b\"\n* * * * * true"},
		{cronModule(), `user: bob, name: n, job: "true"`, "cannot read the crontab: "},
	} {
		_, ran := host.Do(t, c.module, c.args)
		assert.Equal(t, c.want, ran, c.args)
	}
}
