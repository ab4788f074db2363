//go:build live

package live

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

const metalLB = `
metallb_enabled: true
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
        {peer_address: 192.0.2.9, peer_asn: 64512, my_asn: 4200000000, address_pool: [routed], communities: [VPN_ONLY, no-export]}
      inner:
        {peer_address: 192.0.2.10, peer_asn: 64513, my_asn: 64513, address_pool: [summed], aggregation_length: 24, localpref: 150}
`

// The neighbor is two routers: one outside the cluster's AS, and one inside.
// BIRD wants their neighbors to differ, if only by an unused port.
// A node that kube-proxy has not told of an address yet redirects to its gateway, which a router ignores.
const startRouter = `sysctl -q net.ipv4.conf.all.accept_redirects=0 net.ipv4.conf.host0.accept_redirects=0
ip address replace 192.0.2.10/24 dev host0
cat >/etc/bird/bird.conf <<END
router id 192.0.2.9;
protocol device {}
protocol kernel { ipv4 { export all; }; }
template bgp metallb { passive; direct; strict bind; ipv4 { import all; export none; }; }
END
for n in 1 2 3; do
  echo "protocol bgp outer$n from metallb { local 192.0.2.9 as 64512; neighbor 192.0.2.$n as 4200000000; }"
  echo "protocol bgp inner$n from metallb { local 192.0.2.10 as 64513; neighbor 192.0.2.$n port 1179 as 64513; }"
done >>/etc/bird/bird.conf
systemctl restart bird`

// expose asks for a LoadBalancer address for the web servers, and returns it.
// With a local traffic policy, the answer names the node that took the request.
func (c *cluster) expose(name, annotations string) string {
	c.T.Helper()
	c.Create(fmt.Sprintf(`{apiVersion: v1, kind: Service, metadata: {name: %s, annotations: {%s}},
  spec: {type: LoadBalancer, externalTrafficPolicy: Local, selector: {app: web}, ports: [{port: 80}]}}`, name, annotations))
	return c.Await(`.`, "get", "service", name, "-o", "jsonpath={.status.loadBalancer.ingress[0].ip}")
}

// fetch is a script for the neighbor, which first forgets who held the address.
func fetch(address string) string { return "ip neighbor flush all; curl -sS --max-time 3 " + address }

func (c *cluster) awaitAnswer(address string) (node string) {
	c.T.Helper()
	return c.AwaitOn(c.neighbor, `^node\d$`, fetch(address))
}

func (c *cluster) awaitRoute(prefix, pattern string) {
	c.T.Helper()
	c.AwaitOn(c.neighbor, pattern, "birdc show route all "+prefix)
}

func (c *cluster) requireMetalLBGone() {
	c.T.Helper()
	require.NotContains(c.T, c.Kubectl("get", "validatingwebhookconfigurations", "-o", "name"), "metallb")
	c.Await(`^$`, "-n", "metallb-system", "get", "pods,ipaddresspools,bgppeers", "-o", "name")
	c.Kubectl("delete", "namespace/metallb-system", "--timeout=5m")
}

func TestMetalLB(t *testing.T) {
	c := startCluster(t, 1, 2, 3)
	c.bootNeighbor()
	c.On(c.neighbor, startRouter)
	c.startWebServers()
	require.Contains(t, c.Kubectl("get", "node/node1", "--show-labels"), "exclude-from-external-load-balancers")

	c.SetVariables(metalLB)
	c.loadImages(c.images()...)
	require.NotContains(t, c.apply(), "No node can announce")
	require.Regexp(t, `^(Fail ?){6}$`,
		c.Kubectl("get", "validatingwebhookconfiguration/metallb-webhook-configuration", "-o", "jsonpath={.webhooks[*].failurePolicy}"))

	t.Log("Layer 2")
	near := c.expose("near", "")
	require.Equal(t, "192.0.2.100", near)
	c.awaitAnswer(near)

	t.Log("Layer 3")
	routed := c.expose("routed", "metallb.io/address-pool: routed")
	require.Equal(t, "198.51.100.1", routed)
	for _, session := range []string{"outer1", "outer2", "outer3"} {
		c.awaitRoute(routed+"/32 protocol "+session, `(?s)as_path: 4200000000.*community: \(64512,100\) \(65535,65281\)`)
	}
	c.awaitAnswer(routed)
	summed := c.expose("summed", "metallb.io/address-pool: summed")
	c.awaitRoute("203.0.113.0/24", `\[inner`)
	c.awaitRoute(summed+"/32", `(?s)local_pref: 150.*community: \(65535,65282\)`)
	c.requireConverged()

	t.Log("An edit reaches the pods and the router")
	c.tagEdited("metallb")
	variables := edited(t, metalLB, "64512:100", "64512:200") + "metallb_log_level: debug\nmetallb_image_tag: edited\n"
	c.SetVariables(variables)
	c.apply()
	c.Await(`^(true \S+:edited .*--log-level=debug.*\n?){4}$`, "-n", "metallb-system", "get", "pods", podSummary)
	c.awaitRoute(routed+"/32", `community: \(64512,200\)`)
	c.awaitAnswer(near)
	c.requireConverged()

	t.Log("Another node takes over the address of one that dies")
	c.failOver(c.addressOnWorker())

	t.Log("A community that nothing defines gets past the webhook, but not past the run")
	c.SetVariables(edited(t, variables, "no-export]", "misspelt]"))
	require.Regexp(t, `does not use its configuration: .*misspelt`, c.fail())

	t.Log("A lone speaker that obeys kubeadm's label is silent, and the run says so")
	c.SetVariables(edited(t, metalLB, "  layer2:", "  speaker: {nodeselector: {kubernetes.io/hostname: node1}}\n  layer2:") +
		"metallb_speaker_ignore_exclude_lb: false\n")
	require.Contains(t, c.apply(), "No node can announce")
	c.Await(`^pod/speaker\S+$`, "-n", "metallb-system", "get", "pods", "-l", "component=speaker", "-o", "name")
	c.AwaitOn(c.neighbor, "Established", "birdc show protocols outer1")
	for _, address := range []string{near, routed} {
		_, err := c.neighbor.Run(fetch(address))
		require.Error(t, err, address)
	}

	t.Log("Nothing that blocks the cluster is left")
	c.uninstall("metallb")
	c.requireMetalLBGone()
}

// addressOnWorker asks for addresses until a worker announces one. MetalLB picks the node by a hash of the address.
func (c *cluster) addressOnWorker() (address string, holder *lab.Node) {
	for i := range 9 {
		address = c.expose(fmt.Sprint("more", i), "")
		name := c.awaitAnswer(address)
		index := slices.IndexFunc(c.nodes, func(node *lab.Node) bool { return node.Name == name })
		if index > 0 {
			return address, c.nodes[index]
		}
	}
	c.T.Fatal("the control-plane node announces all addresses")
	return "", nil
}

func (c *cluster) failOver(address string, holder *lab.Node) {
	require.NoError(c.T, holder.PullPlug())
	require.NotEqual(c.T, holder.Name, c.awaitAnswer(address))
	require.NoError(c.T, holder.BootAgain())
	c.AwaitOn(c.neighbor, "^"+holder.Name+"$", fetch(address))
	c.requireConverged()
}
