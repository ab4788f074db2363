//go:build live

package live

import (
	"testing"

	"github.com/stretchr/testify/require"
)

const denyAll = `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny},
  spec: {podSelector: {}, policyTypes: [Ingress]}}`

// TestCalico needs a kernel with VXLAN and IP sets.
func TestCalico(t *testing.T) {
	c := bareNetworkCluster(t, "calico", "")
	c.loadImages(c.images()...)
	c.create()
	c.requirePodsReachEachOther()
	require.Contains(t, c.On(c.nodes[1], "ip route get "+c.webPod("node1", ".status.podIP")), "dev vxlan.calico")
	c.Kubectl("wait", "--for=condition=Available", "tigerastatus/calico", "--timeout=5m")
	c.requireConverged()

	t.Log("A NetworkPolicy takes effect")
	c.Create(denyAll)
	call := "timeout 2 wget -qO- http://" + c.webPod("node2", ".status.podIP") + " || echo blocked"
	c.Await("^blocked$", "exec", c.webPod("node1", ".metadata.name"), "--", "sh", "-c", call)
	c.Kubectl("delete", "networkpolicy/deny")
	c.Await("^node2$", "exec", c.webPod("node1", ".metadata.name"), "--", "sh", "-c", call)
	c.reset()
}
