//go:build cluster

package labtest

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func TestNodes(t *testing.T) {
	s := NewSite(t)
	nodes := s.Boot(1, 2)
	first, second := nodes[0], nodes[1]
	require.Equal(t, []string{"0", "1966080", "65536"}, strings.Fields(s.On(first, "cat /proc/self/uid_map")))
	require.Contains(t, s.On(first, "ctr -n k8s.io images list -q"), lab.BusyBoxImage)
	s.AwaitOn(first, "^SSH-", "busybox nc -w 1 "+second.Address+" 22 </dev/null")

	s.On(second, "touch /root/kept /var/kept /run/lost")
	require.NoError(t, second.PullPlug())
	require.NoError(t, second.BootAgain())
	s.On(second, "test -e /root/kept; test -e /var/kept; test ! -e /run/lost")
	s.AwaitOn(first, "^SSH-", "busybox nc -w 1 "+second.Address+" 22 </dev/null")

	require.NoError(t, second.Remove())
	s.On(s.Boot(2)[0], "test ! -e /root/kept; test ! -e /var/kept")
}
