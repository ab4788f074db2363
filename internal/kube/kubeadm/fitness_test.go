package kubeadm

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnfit(t *testing.T) {
	const (
		rocky    = `"family": "RedHat", "distribution": "Rocky"`
		v135     = `"version": "v1.35.1", "cluster_version": "v1.35.0", "found": ["cgroup-v1"]`
		packaged = `"drop-in /lib/k.d/10.conf", "ExecStart=", "ExecStart=/usr/bin/kubelet"`
	)
	for _, c := range []struct{ name, differences, want string }{
		{"a usual host", `"found": []`, ""},
		{"no package of containerd", rocky, "Rocky has no package named containerd"},
		{"containerd is installed", rocky + `, "found": ["containerd"]`, ""},
		{"another package is named", rocky + `, "packages": ["containerd.io"]`, ""},
		{"Fedora has the package", `"family": "RedHat", "distribution": "Fedora"`, ""},
		{"firewalld and SELinux", `"found": ["firewalld", "selinux"]`, "(?s)firewalld is running.*SELinux is enforcing"},
		{"the user has set them up", `"found": ["firewalld", "selinux"], "ignored_host_checks": ["selinux", "firewalld"]`, ""},
		{"a member lives with them", `"found": ["firewalld", "selinux"], "is_new": false`, ""},
		{"flannel with no plug-ins", `"network_plugin": "flannel"`, "flannel needs the CNI plug-ins"},
		{"flannel with the host's", `"network_plugin": "flannel", "found": ["cni-plugins"]`, ""},
		{"flannel with a download", `"network_plugin": "flannel", "can_get_cni_plugins": true`, ""},
		{"a package's drop-in", `"found": [` + packaged + `]`, "^/lib/k.d/10.conf would start another kubelet"},
		{"in an upgrade too", `"is_new": false, "found": [` + packaged + `]`, "would start another kubelet"},
		{"it starts ours", `"bin_dir": "/usr/bin/", "found": [` + packaged + `]`, ""},
		{"an empty file hides it", `"found": ["drop-in /etc/k.d/10.conf", ` + packaged + `]`, ""},
		{"the unit is not ours", `"prepares_system": false, "found": [` + packaged + `]`, ""},
		{"cgroup v1 before 1.35", `"found": ["cgroup-v1"]`, ""},
		{"cgroup v1 from 1.35", v135, "v1.35.1 refuses cgroup v1"},
		{"only the kubelet is told", v135 + `, "fail_cgroup_v1": false`, "refuses cgroup v1"},
		{"only kubeadm is told", v135 + `, "ignored_preflight_errors": ["all"]`, "refuses cgroup v1"},
		{"both are told", v135 + `, "fail_cgroup_v1": false, "ignored_preflight_errors": ["systemverification"]`, ""},
		{"LimitedSwap on cgroup v1", `"found": ["cgroup-v1"], "swap_behavior": "LimitedSwap"`, "With LimitedSwap"},
		{"LimitedSwap on cgroup v2", `"swap_behavior": "LimitedSwap"`, ""},
		{"a newer minor version joins", `"version": "v1.35.0"`, "The cluster runs v1.34.1, and a kubelet of v1.35.0"},
		{"an upgrade to it", `"version": "v1.35.0", "is_new": false`, ""},
	} {
		host := Candidate{
			IsNew: true, PreparesSystem: true, BinDir: "/usr/local/bin", Version: "v1.34.3", ClusterVersion: "v1.34.1",
			Family: "Debian", Packages: []string{"containerd"}, FailCgroupV1: true,
		}
		require.NoError(t, json.Unmarshal([]byte("{"+c.differences+"}"), &host), c.name)
		reasons, err := host.Unfit()
		require.NoError(t, err, c.name)
		if c.want == "" {
			assert.Empty(t, reasons, c.name)
			continue
		}
		assert.Regexp(t, c.want, strings.Join(reasons, "\n"), c.name)
	}
}
