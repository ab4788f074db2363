//go:build live

package live

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const liveMetalLB = `
metallb_enabled: true
kube_patches:
  - {target: {kind: Deployment, name: controller}, patch: ` + patientProbes + `}
  - {target: {kind: DaemonSet, name: speaker}, patch: ` + patientProbes + `}
metallb_config:
  address_pools:
    near: {ip_range: [192.0.2.100-192.0.2.109]}
    routed: {ip_range: [198.51.100.0/24], auto_assign: false, avoid_buggy_ips: true}
    summed: {ip_range: [203.0.113.0/24], auto_assign: false, avoid_buggy_ips: true}
  layer2: [near]
  layer3:
    communities: {VPN_ONLY: "64512:100"}
    metallb_peers:
      router:
        {peer_address: 192.0.2.2, peer_asn: 64512, my_asn: 4200000000, address_pool: [routed], communities: [VPN_ONLY, no-export]}
      inner:
        {peer_address: 192.0.2.3, peer_asn: 64513, my_asn: 64513, address_pool: [summed], aggregation_length: 24, localpref: 150}
`

// The neighbor is two routers: one outside the cluster's AS, and one inside.
// BIRD wants their neighbors to differ, if only by an unused port.
const startRouter = `set -e
ip address replace 192.0.2.3/24 dev $(ip -o address show to 192.0.2.2 | cut -d' ' -f2)
cat >/etc/bird/bird.conf <<END
router id 192.0.2.2;
protocol device {}
protocol kernel { ipv4 { export all; }; }
template bgp metallb { passive; direct; strict bind; ipv4 { import all; export none; }; }
protocol bgp outer from metallb { local 192.0.2.2 as 64512; neighbor 192.0.2.1 as 4200000000; }
protocol bgp inner from metallb { local 192.0.2.3 as 64513; neighbor 192.0.2.1 port 1179 as 64513; }
END
systemctl restart bird`

const webServer = `{apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}, spec: {terminationGracePeriodSeconds: 0,
  containers: [{name: web, image: "` + busybox + `", command: [busybox, httpd, -f, -h, /etc]}]}}`

// expose asks for a LoadBalancer address, from the named pool or from any, and returns it.
func (c *cluster) expose(name, annotations string) string {
	c.create(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s, annotations: {%s}},
  spec: {type: LoadBalancer, selector: {app: web}, ports: [{port: 80}]}}`, name, annotations))
	return c.await(`.`, "get", "service", name, "-o", "jsonpath={.status.loadBalancer.ingress[0].ip}")
}

// fetch asks the web server for its name, from the other VM, which has forgotten who held the address.
func (c *cluster) fetch(address string) func() (string, error) {
	return func() (string, error) {
		return c.neighbor.Run("ip neighbor flush all; timeout 20 busybox wget -qO- http://"+address+"/hostname", nil)
	}
}

func (c *cluster) route(prefix string) func() (string, error) {
	return func() (string, error) { return c.neighbor.Run("birdc show route all "+prefix, nil) }
}

func TestMetalLB(t *testing.T) {
	c := startCluster(t)
	c.set(liveMetalLB)
	c.loadImages(c.images()...)
	c.on(c.neighbor, startRouter)
	c.create(webServer)
	require.Contains(t, c.kubectl("get", "node/node1", "--show-labels"), "exclude-from-external-load-balancers")

	start := time.Now()
	require.NotContains(t, c.apply(), "No node can announce")
	require.Regexp(t, `^(Fail ?){6}$`,
		c.kubectl("get", "validatingwebhookconfiguration/metallb-webhook-configuration", "-o", "jsonpath={.webhooks[*].failurePolicy}"))

	t.Log("Layer 2")
	near := c.expose("near", "")
	require.Equal(t, "192.0.2.100", near)
	c.eventually("^web$", c.fetch(near))
	t.Logf("from an empty cluster to an address that answers: %s", time.Since(start).Round(time.Second))

	t.Log("Layer 3")
	routed := c.expose("routed", "metallb.io/address-pool: routed")
	require.Equal(t, "198.51.100.1", routed)
	c.eventually(`(?s)as_path: 4200000000.*community: \(64512,100\) \(65535,65281\)`, c.route(routed+"/32"))
	c.eventually("^web$", c.fetch(routed))
	summed := c.expose("summed", "metallb.io/address-pool: summed")
	c.eventually(`\[inner `, c.route("203.0.113.0/24"))
	c.eventually(`(?s)local_pref: 150.*community: \(65535,65282\)`, c.route(summed+"/32"))
	c.requireConverged()

	t.Log("An edit reaches the pods and the router")
	edited := strings.Replace(liveMetalLB, "64512:100", "64512:200", 1) + "metallb_log_level: debug\n" +
		c.retag("metallb_image_tag", "metallb")
	c.set(edited)
	c.apply()
	c.await(`^(true \S+:edited .*--log-level=debug.*\n?){2}$`, "-n", "metallb-system", "get", "pods", podSummary)
	c.eventually(`community: \(64512,200\)`, c.route(routed+"/32"))
	c.eventually("^web$", c.fetch(near))
	c.requireConverged()

	t.Log("A community that nothing defines gets past the webhook, but not past the run")
	c.set(strings.Replace(edited, "no-export]", "misspelt]", 1))
	c.eventually(`does not use its configuration: .*misspelt`, func() (string, error) {
		out, _ := c.command(runnerProgram, "-i", "inventory", "builtin:cluster.hcl").CombinedOutput()
		return string(out), nil
	})

	t.Log("A speaker that obeys kubeadm's label is silent, and the run says so")
	c.set(edited + "metallb_speaker_ignore_exclude_lb: false\n")
	require.Contains(t, c.apply(), "No node can announce")
	c.eventually(`Established`, func() (string, error) { return c.neighbor.Run("birdc show protocols outer", nil) })
	for _, address := range []string{near, routed} {
		_, err := c.fetch(address)()
		require.Error(t, err, address)
	}

	t.Log("Nothing that blocks the cluster is left")
	c.uninstall("metallb")
	require.Empty(t, c.kubectl("get", "validatingwebhookconfigurations", "-o", "name"))
	c.await(`^$`, "-n", "metallb-system", "get", "pods,ipaddresspools,bgppeers", "-o", "name")
	c.kubectl("delete", "service/near", "service/routed", "service/summed", "namespace/metallb-system", "--timeout=10m")
}
