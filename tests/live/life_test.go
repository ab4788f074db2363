//go:build live

package live

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

// firstEndpoint is put on node1 by hand, as a load balancer's stand-in. The cluster later moves to endpoint, which kube-vip holds.
const firstEndpoint, endpoint = "192.0.2.100", "192.0.2.101"

// link names a guest's interface to the other, in a script.
const link = `$(ip -o link | awk -F ': ' '/52:54:00:00:01:/ {print $2}')`

const lifeSettings = "kube_control_plane_endpoint: " + firstEndpoint + ":6443\nkube_network_plugin: none\n"

// newSettings are rolled out by the upgrade.
const newSettings = `
kube_kubeadm_apiserver_extra_args: {event-ttl: 2h}
kubelet_max_pods: 60
supplementary_addresses_in_ssl_keys: [api.example]
`

const kubeVIPImage = "ghcr.io/kube-vip/kube-vip:v1.0.3"

const kubeVIP = `
kube_network_plugin: none
kube_vip_enabled: true
kube_vip_address: ` + endpoint + `
kube_vip_controlplane_enabled: true
kube_vip_arp_enabled: true
kube_vip_leaseduration: 60
kube_vip_renewdeadline: 45
kube_vip_retryperiod: 8
`

// web answers with the name of its pod. The pods prefer different nodes, and serve on until every kube-proxy has heard that they go.
const web = `
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {clusterIP: 10.233.0.80, selector: {app: web}, ports: [{port: 80}]}}
---
{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}, spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: &web {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 30
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: *web}
      containers:
        - name: web
          image: ` + busybox + `
          command: [busybox, httpd, -f, -h, /etc]
          readinessProbe: {httpGet: {port: 80, path: /hostname}, timeoutSeconds: 30, failureThreshold: 10}
          lifecycle: {preStop: {sleep: {seconds: 30}}}
`

type stage struct {
	name string
	run  func(*cluster)
}

// TestLife takes one cluster of two nodes through its life. The guests are saved after each stage,
// so with LIVE_DIR a second run goes on after the last stage that passed. LIVE_UNTIL names a stage to stop after.
func TestLife(t *testing.T) {
	size := lab.Size{CPUs: 1, MemoryMiB: 3072}
	c := startGuests(t, filepath.Join(labDir, "life"), size, size)
	stages := []stage{
		{"create", (*cluster).createAtPreviousVersion},
		{"upgrade", (*cluster).upgrade},
		{"restore", (*cluster).backUpAndRestore},
		{"renew", (*cluster).renewCertificates},
		{"join", (*cluster).joinSecondControlPlane},
		{"remove", (*cluster).removeFirstControlPlane},
		{"hook", (*cluster).runHookJob},
		{"metrics-server", (*cluster).uninstallMetricsServer},
	}
	passed := slices.IndexFunc(stages, func(s stage) bool { return s.name == c.node.Saved() })
	for _, s := range stages[passed+1:] {
		start := time.Now()
		c.hosts("node1", c.node, c.neighbor)
		c.set(lifeSettings + newSettings)
		if _, err := c.node.Run("test -e /etc/kubernetes/admin.conf", nil); err == nil {
			c.logIn(c.node)
		}
		s.run(c)
		c.requireConverged()
		t.Logf("%s: passed after %s", s.name, time.Since(start).Round(time.Second))
		require.NoError(t, lab.Save(s.name, c.node, c.neighbor))
		if s.name == os.Getenv("LIVE_UNTIL") {
			break
		}
	}
}

// hosts writes the inventory. Both guests run pods.
func (c *cluster) hosts(controlPlane string, guests ...*lab.Guest) {
	text := "[kube_node]\n"
	for _, guest := range guests {
		text += fmt.Sprintf("%s:%d ip=%s\n", guest.Name, guest.SSHPort, guest.Address)
	}
	c.write("inventory/hosts", text+"[kube_control_plane]\n"+controlPlane+"\n")
}

func (c *cluster) createAtPreviousVersion() {
	c.set(lifeSettings + "kube_version: 1.33.4\nkube_binaries_dir: " + filepath.Join(lab.Root(), ".lab/previous/bin") + "\n")
	c.on(c.node, lab.PrepareNode+"\nip address replace "+firstEndpoint+"/32 dev "+link)
	c.on(c.neighbor, lab.PrepareNode)
	c.apply()
	c.logIn(c.node)
	c.requireNodes("node1 v1.33.4 True\nnode2 v1.33.4 True")
	c.requirePodsReachEachOther()
}

// requirePodsReachEachOther starts a pod on each node, and has it call the other by its address and by the Service's name.
func (c *cluster) requirePodsReachEachOther() {
	c.create(web)
	c.await("^2$", "get", "deployment/web", "-o", "jsonpath={.status.readyReplicas}")
	pod := func(node, field string) string {
		return c.kubectl("get", "pods", "-l", "app=web", "--field-selector", "spec.nodeName="+node, "-o", "jsonpath={.items[0]"+field+"}")
	}
	for from, to := range map[string]string{"node1": "node2", "node2": "node1"} {
		fetch := []string{"exec", pod(from, ".metadata.name"), "--", "busybox", "wget", "-qO-"}
		c.await("^"+pod(to, ".metadata.name")+"$", append(fetch, "http://"+pod(to, ".status.podIP")+"/hostname")...)
		c.await("^web-", append(fetch, "http://web.default.svc.cluster.local./hostname")...)
	}
}

// requireNodes waits for each node's name, version and readiness. A cordoned one has "true" after those.
func (c *cluster) requireNodes(want string) {
	c.t.Helper()
	c.await("^"+want+"$", "get", "nodes", "-o", `jsonpath={range .items[*]}{.metadata.name} {.status.nodeInfo.kubeletVersion} `+
		`{.status.conditions[?(@.type=="Ready")].status}{.spec.unschedulable}{"\n"}{end}`)
}
