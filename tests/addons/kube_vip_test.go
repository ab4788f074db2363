package addons

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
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

func vipProject(t *testing.T) *labtest.Project {
	p := labtest.NewProject(t)
	p.Write("inventory/hosts", oneHost)
	p.Write("etc/admin.conf", "")
	require.NoError(t, os.Mkdir(p.Path("etc/manifests"), 0o755))
	return p
}

func runVIP(p *labtest.Project, variables string, flags ...string) labtest.RunResult {
	p.Write("inventory/group_vars/all.yml", vipHost+variables)
	return p.Try(labtest.PlaybookArgs(flags...)...)
}

func vipEnvironment(p *labtest.Project) map[string]any {
	env := map[string]any{}
	for _, entry := range labtest.Dig(labtest.Dig(labtest.Documents(p.T, p.Read(vipFile))[0], "spec", "containers").([]any)[0],
		"env").([]any) {
		require.NotContains(p.T, env, labtest.Dig(entry, "name"))
		env[labtest.Dig(entry, "name").(string)] = labtest.Dig(entry, "value")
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
		p.Write("inventory/group_vars/all.yml", vipHost+variables)
		out, err := p.Command("runner", append([]string{"validate"}, labtest.PlaybookArgs()...)...).CombinedOutput()
		require.Error(t, err, variables)
		require.Contains(t, string(out), want, variables)
	}

	// For Services alone it needs no address, and a new cluster's endpoint is then its first host.
	p.Write("inventory/group_vars/all.yml", vipHost+services+"kube_bootstrap: true")
	p.Offline("validate", labtest.PlaybookArgs()...)
	require.Zero(t, runVIP(p, services).Code)
	require.NotContains(t, vipEnvironment(p), "address")
}

func TestKubeVIPSettings(t *testing.T) {
	t.Parallel()
	p := vipProject(t)
	r := runVIP(p, vipByBGP+`kube_vip_bgppeers: ["192.0.2.2:65001:peer-canary:false:1179"]
kube_vip_lb_enable: true
kube_apiserver_port: 8443
kube_vip_lb_fwdmethod: masquerade
kube_vip_enableServicesElection: true
kube_vip_metrics_enabled: true
kube_vip_extra_env: {vip_loglevel: -4, cp_namespace: null}`, "--diff")
	require.Zero(t, r.Code, r.Output)
	require.NotContains(t, r.Output, "peer-canary")
	require.Equal(t, map[string]any{
		"address": "192.0.2.9", "port": "8443", "vip_subnet": "32", "vip_nodename": "localhost", "vip_arp": "false", "cp_enable": "true",
		"bgp_enable": "true", "bgp_routerid": "192.0.2.1", "bgp_as": "65000", "bgp_peeras": "65000",
		"bgp_peers": "192.0.2.2:65001:peer-canary:false:1179", "lb_enable": "true", "lb_port": "8443", "lb_fwdmethod": "masquerade",
		"svc_election": "true", "prometheus_server": ":2112", "vip_loglevel": "-4",
	}, vipEnvironment(p))
	require.Regexp(t, `(?s)k8s-app: kube-vip.*kube-vip-iptables:.*privileged: true`, p.Read(vipFile))

	require.Zero(t, runVIP(p, vipByARP, "-e", "kube_vip_address=2001:db8::9").Code)
	require.Equal(t, "128", vipEnvironment(p)["vip_subnet"])

	// Without ip, the router id is a fact, which the walk does not know.
	require.Contains(t, p.Offline("images",
		labtest.PlaybookArgs("-e", `{"ip": null, "kube_vip_bgp_enabled": true, "kube_vip_bgp_peeraddress": "192.0.2.2"}`)...),
		"kube-vip:v1.0")

	p.Write("inventory/hosts", oneHost+"second\n")
	p.Write("inventory/group_vars/all.yml", vipHost+vipByBGP+"kube_vip_bgp_peeraddress: 192.0.2.2\nkube_vip_bgp_routerid: 192.0.2.7")
	out, err := p.Command("runner", append([]string{"validate"}, labtest.PlaybookArgs()...)...).CombinedOutput()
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
	p.Write(vipFile, fmt.Sprintf(firstReleaseVIP, p.Path("etc")))
	require.NoError(t, os.Chmod(p.Path(vipFile), 0o640))
	r := runVIP(p, vipByARP, "--diff", "-e", "kube_config_dir="+p.Path("etc"))
	require.Equal(t, []int{0, 0}, []int{r.Code, r.Changed}, r.Output)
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
			p.Write(file, foreignVIP)
			before := p.Tree("etc")
			refused := runVIP(p, vipByARP)
			require.Equal(t, 2, refused.Code)
			require.Contains(t, refused.Output, "kube_take_over: [kube-vip]")
			require.Equal(t, before, p.Tree("etc"))

			taken := runVIP(p, vipByARP+"kube_take_over: [kube-vip]", "--diff")
			require.Zero(t, taken.Code, taken.Output)
			require.Contains(t, taken.Output, "localhost: bgp_peerpass, svc_election.")
			require.Contains(t, taken.Output, "the inventory lacks: vip_arpRate.")
			require.NotContains(t, taken.Output, "old-canary")
			require.Equal(t, "500", vipEnvironment(p)["vip_arpRate"])
			require.NotContains(t, vipEnvironment(p), "vip_cidr")
			require.Len(t, p.Tree("etc/manifests"), 1)

			again := runVIP(p, vipByARP)
			require.Equal(t, []int{0, 0}, []int{again.Code, again.Changed}, again.Output)
			require.Zero(t, runVIP(p, vipByARP+"kube_vip_extra_env: {vip_arpRate: null}").Code)
			require.NotContains(t, vipEnvironment(p), "vip_arpRate")
		})
	}
}
