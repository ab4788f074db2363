package tests

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	vipHost = `
kube_vip_enabled: true
kube_config_dir: "{{ inventory_dir }}/../etc"
runner_state_dir: "{{ inventory_dir }}/../state"
kube_prepare_system: false
kube_wait_ready: false
ansible_become: false
ip: 192.0.2.1
`
	vipByARP = "kube_vip_address: 192.0.2.9\nkube_vip_controlplane_enabled: true\nkube_vip_arp_enabled: true\n"
	vipByBGP = "kube_vip_address: 192.0.2.9\nkube_vip_controlplane_enabled: true\nkube_vip_bgp_enabled: true\n"
	vipFile  = "etc/manifests/kube-vip.yml"
)

func vipProject(t *testing.T) *project {
	p := newProject(t)
	p.write("inventory/hosts", oneHost)
	p.write("etc/admin.conf", "")
	require.NoError(t, os.Mkdir(p.path("etc/manifests"), 0o755))
	return p
}

func (p *project) runVIP(variables string, flags ...string) runResult {
	p.write("inventory/group_vars/all.yml", vipHost+variables)
	return p.try(playbookArgs(flags...)...)
}

func (p *project) vipEnvironment() map[string]any {
	env := map[string]any{}
	for _, entry := range dig(dig(documents(p.t, p.read(vipFile))[0], "spec", "containers").([]any)[0], "env").([]any) {
		require.NotContains(p.t, env, dig(entry, "name"))
		env[dig(entry, "name").(string)] = dig(entry, "value")
	}
	return env
}

func TestKubeVIPRefusesWhatHoldsNoAddress(t *testing.T) {
	t.Parallel()
	p := vipProject(t)
	const services = "kube_vip_services_enabled: true\nkube_vip_arp_enabled: true\n"
	const peer = "kube_vip_bgp_peeraddress: 192.0.2.2\n"
	for variables, want := range map[string]string{
		"kube_vip_address: 192.0.2.9\nkube_vip_arp_enabled: true":          "Nothing would hold",
		"kube_vip_address: 192.0.2.9\nkube_vip_controlplane_enabled: true": "Nothing would announce",
		"kube_vip_arp_enabled: true\nkube_vip_controlplane_enabled: true":  "Set it to an IP address",
		services + "kube_vip_address: 192.0.2.9\nkube_bootstrap: true":     "Nothing would hold",
		vipByBGP: "without a peer",
		vipByBGP + peer + "kube_vip_bgp_routerid: 2001:db8::1":                           "A router id is an IPv4 address",
		vipByBGP + peer + "kube_vip_bgp_sourceip: 192.0.2.1\nkube_vip_bgp_sourceif: lo0": "only one of",
	} {
		p.write("inventory/group_vars/all.yml", vipHost+variables)
		out, err := p.command("runner", append([]string{"validate"}, playbookArgs()...)...).CombinedOutput()
		require.Error(t, err, variables)
		require.Contains(t, string(out), want, variables)
	}

	// For Services alone it needs no address, and a new cluster's endpoint is then its first host.
	p.write("inventory/group_vars/all.yml", vipHost+services+"kube_bootstrap: true")
	p.offline("validate", playbookArgs()...)
	require.Zero(t, p.runVIP(services).code)
	require.NotContains(t, p.vipEnvironment(), "address")
}

func TestKubeVIPSettings(t *testing.T) {
	t.Parallel()
	p := vipProject(t)
	r := p.runVIP(vipByBGP+`kube_vip_bgppeers: ["192.0.2.2:65001:peer-canary:false:1179"]
kube_vip_lb_enable: true
kube_apiserver_port: 8443
kube_vip_lb_fwdmethod: masquerade
kube_vip_enableServicesElection: true
kube_vip_metrics_enabled: true
kube_vip_extra_env: {vip_loglevel: -4, cp_namespace: null}`, "--diff")
	require.Zero(t, r.code, r.output)
	require.NotContains(t, r.output, "peer-canary")
	require.Equal(t, map[string]any{
		"address": "192.0.2.9", "port": "8443", "vip_subnet": "32", "vip_nodename": "localhost", "vip_arp": "false", "cp_enable": "true",
		"bgp_enable": "true", "bgp_routerid": "192.0.2.1", "bgp_as": "65000", "bgp_peeras": "65000",
		"bgp_peers": "192.0.2.2:65001:peer-canary:false:1179", "lb_enable": "true", "lb_port": "8443", "lb_fwdmethod": "masquerade",
		"svc_election": "true", "prometheus_server": ":2112", "vip_loglevel": "-4",
	}, p.vipEnvironment())
	require.Regexp(t, `(?s)k8s-app: kube-vip.*kube-vip-iptables:.*privileged: true`, p.read(vipFile))

	require.Zero(t, p.runVIP(vipByARP, "-e", "kube_vip_address=2001:db8::9").code)
	require.Equal(t, "128", p.vipEnvironment()["vip_subnet"])

	// Without ip, the router id is a fact, which the walk does not know.
	require.Contains(t, p.offline("images", playbookArgs("-e", `{"ip": null, "kube_vip_bgp_enabled": true, "kube_vip_bgp_peeraddress": "192.0.2.2"}`)...),
		"kube-vip:v1.0")

	p.write("inventory/hosts", oneHost+"second\n")
	p.write("inventory/group_vars/all.yml", vipHost+vipByBGP+"kube_vip_bgp_peeraddress: 192.0.2.2\nkube_vip_bgp_routerid: 192.0.2.7")
	out, err := p.command("runner", append([]string{"validate"}, playbookArgs()...)...).CombinedOutput()
	require.NoError(t, err)
	require.Contains(t, string(out), "Several hosts have the router id 192.0.2.7")
}

// firstReleaseVIP is what the first release wrote. A change to it would restart every cluster's kube-vip.
const firstReleaseVIP = `apiVersion: v1
kind: Pod
metadata:
  name: kube-vip
  namespace: kube-system
spec:
  hostNetwork: true
  hostAliases:
    - {ip: 127.0.0.1, hostnames: [kubernetes]}
  containers:
    - name: kube-vip
      image: "ghcr.io/kube-vip/kube-vip:v1.0.3"
      imagePullPolicy: IfNotPresent
      args: [manager]
      env:
        - {name: address, value: "192.0.2.9" }
        - {name: cp_enable, value: "true" }
        - {name: cp_namespace, value: "kube-system" }
        - {name: port, value: "6443" }
        - {name: vip_arp, value: "true" }
        - {name: vip_leaderelection, value: "true" }
        - {name: vip_leaseduration, value: "5" }
        - {name: vip_leasename, value: "plndr-cp-lock" }
        - {name: vip_nodename, value: "localhost" }
        - {name: vip_renewdeadline, value: "3" }
        - {name: vip_retryperiod, value: "1" }
        - {name: vip_subnet, value: "32" }
      securityContext:
        capabilities: {add: [NET_ADMIN, NET_RAW], drop: [ALL]}
      volumeMounts:
        - {name: kubeconfig, mountPath: /etc/kubernetes/admin.conf}
  volumes:
    - name: kubeconfig
      hostPath: {path: "%s/admin.conf" }
`

func TestKubeVIPLeavesItsOwnPodAlone(t *testing.T) {
	t.Parallel()
	p := vipProject(t)
	p.write(vipFile, fmt.Sprintf(firstReleaseVIP, p.path("etc")))
	require.NoError(t, os.Chmod(p.path(vipFile), 0o640))
	r := p.runVIP(vipByARP, "--diff", "-e", "kube_config_dir="+p.path("etc"))
	require.Equal(t, []int{0, 0}, []int{r.code, r.changed}, r.output)
}

const foreignVIP = `apiVersion: v1
kind: Pod
metadata: {name: kube-vip, namespace: kube-system}
spec:
  containers:
  - name: kube-vip
    image: ghcr.io/kube-vip/kube-vip:v0.8.9
    env:
    - {name: vip_cidr, value: "32"}
    - {name: dns_mode, value: first}
    - {name: svc_election, value: "true"}
    - {name: bgp_peerpass, value: old-canary}
    - {name: vip_arpRate, value: "500"}
`

func TestKubeVIPTakeOver(t *testing.T) {
	for _, file := range []string{vipFile, "etc/manifests/kube-vip.yaml"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			p := vipProject(t)
			p.write(file, foreignVIP)
			before := p.tree("etc")
			refused := p.runVIP(vipByARP)
			require.Equal(t, 2, refused.code)
			require.Contains(t, refused.output, "kube_take_over: [kube-vip]")
			require.Equal(t, before, p.tree("etc"))

			taken := p.runVIP(vipByARP+"kube_take_over: [kube-vip]", "--diff")
			require.Zero(t, taken.code, taken.output)
			require.Contains(t, taken.output, "localhost: bgp_peerpass, svc_election.")
			require.Contains(t, taken.output, "the inventory lacks: vip_arpRate.")
			require.NotContains(t, taken.output, "old-canary")
			require.Equal(t, "500", p.vipEnvironment()["vip_arpRate"])
			require.NotContains(t, p.vipEnvironment(), "vip_cidr")
			require.Len(t, p.tree("etc/manifests"), 1)

			again := p.runVIP(vipByARP)
			require.Equal(t, []int{0, 0}, []int{again.code, again.changed}, again.output)
			require.Zero(t, p.runVIP(vipByARP+"kube_vip_extra_env: {vip_arpRate: null}").code)
			require.NotContains(t, p.vipEnvironment(), "vip_arpRate")
		})
	}
}
