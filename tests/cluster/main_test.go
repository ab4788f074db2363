//go:build cluster

package cluster

import (
	"testing"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestMain(m *testing.M) { labtest.Main(m) }

const showNode = `exec 2>&1
journalctl --unit kubelet --lines 30 --no-pager | cut -c 1-300
ctr --namespace k8s.io tasks list || true
for log in /var/log/pods/*/*/*.log; do
  echo "== $log"
  tail -n 8 "$log" | cut -c 1-300
done`

// showLogs leaves in the test's output what the nodes can tell of a failure.
func showLogs(s *labtest.Site, nodes []*lab.Node) {
	out, _ := s.TryKubectl("get", "nodes,pods,events", "--all-namespaces", "-o", "wide", "--request-timeout=20s")
	s.T.Log(out)
	for _, node := range nodes {
		out, err := node.Run(showNode)
		s.T.Logf("%s (%v):\n%s", node.Name, err, out)
	}
}
