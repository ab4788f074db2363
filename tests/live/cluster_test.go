//go:build live

package live

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// busybox is an image that every node has. Its only program is "busybox".
const busybox = "registry.k8s.io/pause:3.10.1"

// patientProbes is a patch for a workload, since an emulated pod answers late.
const patientProbes = `[{op: remove, path: /spec/template/spec/containers/0/livenessProbe},
      {op: add, path: /spec/template/spec/containers/0/readinessProbe/timeoutSeconds, value: 15}]`

// podSummary has kubectl print a line for each pod: whether it is ready, its image and its arguments.
const podSummary = `-o=jsonpath={range .items[*]}{.status.containerStatuses[0].ready} {.spec.containers[0].image} {.spec.containers[0].args}{"\n"}{end}`

// The neighbor may serve a registry, without TLS.
const liveSettings = `
kube_wait_timeout: 15m
containerd_extra_args: |
  [plugins."io.containerd.grpc.v1.cri".registry.mirrors."node2:5000"]
    endpoint = ["http://node2:5000"]
`

// cluster is a project whose inventory has one node that runs pods, with CoreDNS and kube-proxy.
type cluster struct {
	*project
	node     *lab.Guest // node1, 192.0.2.1
	neighbor *lab.Guest // node2, 192.0.2.2: no node, but a client, a router or a registry
}

// startCluster gives a test an empty cluster. The first test makes it with the kubeadm role, and saves it for the others.
func startCluster(t *testing.T) *cluster {
	c := startGuests(t, labDir, lab.Size{CPUs: 2, MemoryMiB: 4096}, lab.Size{CPUs: 1, MemoryMiB: 512})
	c.write("inventory/hosts", fmt.Sprintf("[kube_control_plane]\nnode1:%d ip=%s\n[kube_node]\nnode1\n", c.node.SSHPort, c.node.Address))
	if c.node.Saved() != "" {
		c.logIn(c.node)
		return c
	}

	c.on(c.node, lab.PrepareNode)
	c.loadImages(c.images()...)
	start := time.Now()
	c.apply()
	c.logIn(c.node)
	c.await("^1$", "-n", "kube-system", "get", "deployment/coredns", "-o", "jsonpath={.status.readyReplicas}")
	c.eventually(`Address: 10\.233\.0\.1\b`, func() (string, error) {
		return c.node.Run("busybox nslookup -type=a kubernetes.default.svc.cluster.local 10.233.0.10", nil)
	})
	t.Logf("from a bare host to a cluster that resolves names: %s", time.Since(start).Round(time.Second))
	require.NoError(t, lab.Save("empty", c.node, c.neighbor))
	return c
}

// startGuests returns a project with the lab's variables and no hosts.
func startGuests(t *testing.T, dir string, node, neighbor lab.Size) *cluster {
	guests, err := lab.StartGuests(dir, node, neighbor)
	require.NoError(t, err)
	c := &cluster{newProject(t), guests[0], guests[1]}
	t.Cleanup(c.close)
	settings, err := lab.GuestCluster(c.path("bin"))
	require.NoError(t, err)
	c.write("inventory/group_vars/all/lab.yml", lab.GuestLogin()+settings+liveSettings)
	return c
}

// logIn lets kubectl run on this machine, which is far faster than in the guest.
func (c *cluster) logIn(guest *lab.Guest) {
	c.write("kubeconfig", c.on(guest, "cat /etc/kubernetes/admin.conf"))
	c.kubeconfig = c.path("kubeconfig")
	c.kubectl("config", "set-cluster", "cluster.local", "--tls-server-name=kubernetes",
		fmt.Sprint("--server=https://127.0.0.1:", guest.APIPort))
	c.await("^ok$", "get", "--raw", "/readyz")
}

// on runs a script that has to succeed.
func (c *cluster) on(guest *lab.Guest, script string) string {
	c.t.Helper()
	out, err := guest.Run(script, nil)
	require.NoError(c.t, err)
	return out
}

func (c *cluster) close() {
	if c.t.Failed() && c.kubeconfig != "" {
		state, _ := c.tryKubectl("get", "pods,events", "-A", "--request-timeout=1m")
		c.t.Log(state)
	}
	for _, guest := range []*lab.Guest{c.node, c.neighbor} {
		if os.Getenv("LIVE_PAUSE") != "" {
			assert.NoError(c.t, guest.Pause())
		} else {
			guest.Stop()
		}
	}
}

func TestCluster(t *testing.T) {
	c := startCluster(t)
	require.Equal(t, "True", c.kubectl("get", "node/node1", "-o", `jsonpath={.status.conditions[?(@.type=="Ready")].status}`))
	c.requireConverged()
}
