package lab

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCgroupFolders(t *testing.T) {
	cases := []struct {
		own     string
		version int
		want    []string
	}{
		{
			"3:cpu,cpuacct:/job\n1:name=systemd:/\n0::/a:b\n", 1,
			[]string{"/sys/fs/cgroup/cpu,cpuacct/job", "/sys/fs/cgroup/systemd", "/sys/fs/cgroup/unified/a:b"},
		},
		{"0::/user.slice/session-1.scope\n", 2, []string{"/sys/fs/cgroup/user.slice/session-1.scope"}},
		{"0::/job/runner-lab-callers\n", 2, []string{"/sys/fs/cgroup/job"}},
		{"1:net_cls:/\n0::/job\n", 2, []string{"/sys/fs/cgroup/job"}},
	}
	for _, c := range cases {
		require.Equal(t, c.want, cgroupFolders(c.own, c.version), c.own)
	}
}

func TestControllerRequest(t *testing.T) {
	request, err := controllerRequest("cpuset cpu io memory hugetlb pids\n")
	require.NoError(t, err)
	require.Equal(t, "+cpu +cpuset +memory +pids", request)

	_, err = controllerRequest("cpu memory pids\n")
	require.ErrorContains(t, err, "lacks the controller cpuset")
}
