package kubeadm

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

// Each host is a folder of this machine, whose system is left alone.
const folderHosts = `
ansible_connection: local
ansible_become: false
root: "{{ inventory_dir }}/../roots/{{ inventory_hostname }}"
bin_dir: "{{ root }}/bin"
kube_config_dir: "{{ root }}/etc"
kube_cni_conf_dir: "{{ root }}/net.d"
runner_state_dir: "{{ root }}/state"
kube_bootstrap: true
kube_prepare_system: false
kube_binaries_dir: "{{ inventory_dir }}/../bin"
kubeconfig: ../cluster/kubeconfig
kube_wait_ready: false
`

// folderCluster makes an inventory of such hosts, with the stand-in for kubeadm.
func folderCluster(p *labtest.Project, hosts, variables string) {
	kubeadm, err := lab.Tool("kubeadm")
	require.NoError(p.T, err)
	p.Write("bin/kubeadm", strings.Replace(standInKubeadm, "REAL", kubeadm, 1))
	p.Write("bin/kubelet", "#!/bin/sh\necho Kubernetes v1.34.3\n")
	p.Write("bin/kubectl", "")
	p.Write("inventory/hosts", hosts)
	p.Write("inventory/group_vars/all/hosts.yml", folderHosts)
	p.Write("inventory/group_vars/all/settings.yml", variables)
}

// kubeadmPhases has the real kubeadm work from cp1's configuration, and leave what it makes in the folder "made".
func kubeadmPhases(p *labtest.Project, phases ...string) {
	for _, phase := range phases {
		cmd := p.Command("kubeadm", strings.Fields("init phase "+phase+" --dry-run --config roots/cp1/etc/runner-kubeadm.yaml")...)
		cmd.Env = append([]string{"KUBEADM_INIT_DRYRUN_DIR=" + p.Path("made")}, cmd.Env...)
		out, err := cmd.CombinedOutput()
		require.NoError(p.T, err, "%s", out)
	}
}

// flagsOf reads the flags of a static pod that kubeadm has made.
func flagsOf(p *labtest.Project, pod string) map[string]string {
	flags := map[string]string{}
	container := labtest.Dig(labtest.Documents(p.T, p.Read("made/"+pod+".yaml"))[0], "spec", "containers").([]any)[0]
	for _, word := range labtest.Dig(container, "command").([]any)[1:] {
		name, value, _ := strings.Cut(strings.TrimPrefix(word.(string), "--"), "=")
		flags[name] = value
	}
	return flags
}

func fromEtcd(t *testing.T, cluster *lab.Cluster, key string) string {
	body := fmt.Sprintf(`{"key": %q}`, base64.StdEncoding.EncodeToString([]byte(key)))
	response, err := http.Post(cluster.EtcdURL()+"/v3/kv/range", "application/json", strings.NewReader(body))
	require.NoError(t, err)
	defer response.Body.Close()
	var answer struct{ Kvs []struct{ Value []byte } }
	require.NoError(t, json.NewDecoder(response.Body).Decode(&answer))
	require.Len(t, answer.Kvs, 1)
	return string(answer.Kvs[0].Value)
}

const manySettings = `
loadbalancer_apiserver_localhost: false
kube_network_plugin: none
kube_asymmetric_encryption_algorithm: ECDSA-P256
kubernetes_audit: true
audit_log_maxage: 7
kube_encrypt_secret_data: true
kube_oidc_auth: true
kube_oidc_url: https://127.0.0.1:1/realm
kube_oidc_client_id: kubernetes
kube_oidc_groups_prefix: "oidc:"
ipv6_stack: true
kube_feature_gates: [InPlacePodVerticalScaling=true]
kube_scheduler_feature_gates: [SchedulerQueueingHints=true]
kube_kubeadm_apiserver_extra_args: {profiling: false, v: 1}
kube_kubeadm_controller_extra_args: {terminated-pod-gc-threshold: 50}
supplementary_addresses_in_ssl_keys: [api.example, 198.51.100.1]
kube_reserved: "{{ inventory_hostname == 'cp1' }}"
system_cpu_reserved: 1
kubelet_custom_flags: [--v=4]
kubeadm_patches: {enabled: true, source_dir: "{{ inventory_dir }}/../patches"}
kubeadm_config:
  ClusterConfiguration: {apiServer: {certSANs: [own.example], extraArgs: [{name: v, value: "2"}]}}
  KubeletConfiguration: {runtimeRequestTimeout: 10m}
node_labels: {rack: 7}
node_taints: ["db=yes:NoSchedule"]
kubeconfig_localhost: true
`

func TestSettingsReachKubeadmAndTheAPIServer(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	cluster := p.Cluster(t, "cluster")
	p.Env = append(p.Env, "KUBECONFIG="+cluster.Kubeconfig)
	const hosts = "[kube_node]\nw1 ip=192.0.2.9 ip6=2001:db8::9\n[kube_control_plane]\ncp1 ip=192.0.2.1 ip6=2001:db8::1\ncp2 ip=192.0.2.2 ip6=2001:db8::2\n"
	folderCluster(p, hosts, manySettings)
	p.Write("patches/etcd+strategic.yaml", "metadata: {labels: {from: file}}")
	var nodes []string
	for _, name := range []string{"cp1", "cp2", "cp3", "w1"} {
		nodes = append(nodes, "{apiVersion: v1, kind: Node, metadata: {name: "+name+"}}")
	}
	p.Write("nodes.yaml", "---\n"+strings.Join(nodes, "\n---\n"))
	p.Must("kubectl", "create", "-f", "nodes.yaml")
	run := func(more ...string) labtest.RunResult {
		return p.Run(append([]string{"-i", "inventory", "builtin:cluster.hcl", "--diff", "-v"}, more...)...)
	}

	first := run()
	keyFile := p.Read("roots/cp1/etc/pki/secrets_encryption.yaml")
	key := regexp.MustCompile(`secret: (\S{44})`).FindStringSubmatch(keyFile)[1]
	assert.Equal(t, keyFile, p.Read("roots/cp2/etc/pki/secrets_encryption.yaml"))
	assert.NoFileExists(t, p.Path("roots/w1/etc/pki/secrets_encryption.yaml"))
	assert.NotContains(t, first.Output, key)
	assert.NotContains(t, first.Output, base64.StdEncoding.EncodeToString([]byte(keyFile)))
	assert.FileExists(t, p.Path("inventory/artifacts/admin.conf"))
	assert.Equal(t, "7 yes", p.Must("kubectl", "get", "node/w1", "-o",
		`jsonpath={.metadata.labels.rack} {.spec.taints[?(@.key=="db")].value}`))

	kubeadmPhases(p, "certs ca", "certs apiserver", "control-plane all", "etcd local", "kubelet-start")
	apiServer := flagsOf(p, "kube-apiserver")
	assert.Subset(t, apiServer, map[string]string{
		"audit-log-maxage": "7", "audit-log-maxbackup": "10", "oidc-client-id": "kubernetes", "oidc-groups-prefix": "oidc:", "v": "2",
		"profiling": "false", "feature-gates": "InPlacePodVerticalScaling=true",
		"service-cluster-ip-range": "10.233.0.0/18,fd85:ee78:d8a6:8607::1000/116",
	})
	assert.Subset(t, flagsOf(p, "kube-controller-manager"),
		map[string]string{"terminated-pod-gc-threshold": "50", "node-cidr-mask-size-ipv6": "120"})
	assert.Equal(t, "SchedulerQueueingHints=true", flagsOf(p, "kube-scheduler")["feature-gates"])
	assert.Contains(t, p.Read("made/kube-apiserver.yaml"), "mountPath: "+filepath.Dir(apiServer["audit-policy-file"]))
	assert.Contains(t, p.Read("made/etcd.yaml"), "from: file")
	assert.Regexp(t, `--node-ip=192.0.2.1,2001:db8::1 .*--v=4`, p.Read("made/kubeadm-flags.env"))
	kubelet := labtest.Documents(t, p.Read("made/config.yaml"))[0]
	assert.Equal(t, []any{"256Mi", "1"}, []any{labtest.Dig(kubelet, "kubeReserved", "memory"), labtest.Dig(kubelet, "systemReserved", "cpu")})
	assert.NotContains(t, p.Read("roots/w1/etc/runner-patches/kubeletconfiguration-settings+merge.json"), "kubeReserved")
	for _, name := range []string{"api.example", "own.example", "198.51.100.1"} {
		assert.NoError(t, labtest.Certificate(t, p.Read("made/apiserver.crt")).VerifyHostname(name))
	}

	flags := map[string]string{"audit-log-path": p.Path("audit.log")}
	for _, name := range []string{"audit-policy-file", "encryption-provider-config", "oidc-issuer-url", "oidc-client-id",
		"oidc-groups-prefix"} {
		flags[name] = apiServer[name]
	}
	require.NoError(t, cluster.RestartWith(flags))
	p.Must("kubectl", "create", "secret", "generic", "hidden", "--from-literal", "password=plain-canary")
	p.Must("kubectl", "create", "serviceaccount", "shown")
	stored := fromEtcd(t, cluster, "/registry/secrets/default/hidden")
	assert.True(t, strings.HasPrefix(stored, "k8s:enc:secretbox:v1:key:"))
	assert.NotContains(t, stored, "plain-canary")
	p.Must("kubeadm", "init", "phase", "upload-config", "kubeadm", "--kubeconfig", cluster.Kubeconfig, "--config",
		"roots/cp1/etc/runner-kubeadm.yaml")
	audit := p.Read("audit.log")
	assert.Regexp(t, `"level":"Metadata".*"verb":"create".*"resource":"secrets".*"name":"hidden"`, audit)
	assert.Regexp(t, `"level":"RequestResponse".*"requestObject":.*"name":"shown"`, audit)
	assert.NotContains(t, audit, base64.StdEncoding.EncodeToString([]byte("plain-canary")))

	// cp1 stands for a host of the last release, which has no record of its settings.
	require.NoError(t, os.Remove(p.Path("roots/cp1/state/kubeadm-settings-v1.json")))
	again := run()
	assert.Zero(t, again.Changed)
	assert.NotContains(t, again.Output, "does not run with")

	before := p.Tree("roots/cp2/etc")
	p.Write("inventory/hosts", hosts+"cp3 ip=192.0.2.3 ip6=2001:db8::3\n")
	drifted := run("-e", "kube_encrypt_secret_data=false kubelet_max_pods=50")
	assert.Regexp(t, `cp2 does not run with .*ClusterConfiguration.apiServer\. The cluster encrypts its Secrets`, drifted.Output)
	assert.Regexp(t, `cp1 does not run with .*ClusterConfiguration.apiServer.*inventory lacks: apiServer --encryption-provider-config\.`, drifted.Output)
	assert.Regexp(t, `w1 does not run with [^,]*kubeletconfiguration-settings[^,]*upgrade-cluster.hcl rolls`, drifted.Output)
	assert.Equal(t, before, p.Tree("roots/cp2/etc"))
	assert.Equal(t, keyFile, p.Read("roots/cp3/etc/pki/secrets_encryption.yaml"), "a new host needs the key whatever the inventory says")
	assert.NotContains(t, drifted.Output, key)
}

func TestRenderShowsKubeadmsConfiguration(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	cluster := func(variables string) map[string]any {
		objects, problems := p.Rendered("[kube_control_plane]\ncp1\n", "kube_bootstrap: true\n"+variables)
		require.Contains(t, objects, "ClusterConfiguration <nil>", problems)
		return objects["ClusterConfiguration <nil>"]
	}
	plain := cluster("")
	assert.Equal(t, "ADDRESS-OF-cp1:6443", plain["controlPlaneEndpoint"])
	assert.NotContains(t, fmt.Sprint(plain), "imageTag", "a tag would hold the image back in every upgrade")
	pinned := cluster("etcd_image_tag: 3.5.9-0\nipv4_stack: false\nipv6_stack: true\nip6: 2001:db8::1")
	assert.Equal(t, "3.5.9-0", labtest.Dig(pinned, "etcd", "local", "imageTag"))
	assert.Equal(t, "[2001:db8::1]:6443", pinned["controlPlaneEndpoint"])
	assert.Equal(t, "fd85:ee78:d8a6:8607::1:0000/112", labtest.Dig(pinned, "networking", "podSubnet"))

	p.Write("inventory/group_vars/all.yml", "kube_bootstrap: true\n"+registrySettings)
	out := p.Offline("render", labtest.PlaybookArgs()...)
	assert.Contains(t, out, `# ==> "/etc/containerd/certs.d/docker.io/hosts.toml"`)
	assert.NotContains(t, out, "canary")
	assert.Contains(t, p.Offline("render", append(labtest.PlaybookArgs(), "--show-secrets")...),
		`Environment="HTTPS_PROXY=http://u:p%%40-canary@`)
}

const registrySettings = `
https_proxy: http://u:p%40-canary@127.0.0.1:1
containerd_registry_auth: [{registry: "registry.example:5000", username: robot, password: 'quoted"-canary'}]
containerd_registries_mirrors:
  - {prefix: docker.io, mirrors: [{host: "http://127.0.0.1:1", header: {Authorization: Basic header-canary}}]}
`

func TestBadSettingsAreRefused(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	var variables []string
	bad := map[string]string{
		"kube_feature_gates: [Foo]":                                         "Write a feature gate as Name=true",
		"kubeadm_patches: [{target: etcd, pach: {}}]":                       "A patch has target, patch",
		"kube_encrypt_token: short-canary":                                  "32 ASCII characters",
		"audit_policy_custom_rules: '- level: Everything'":                  "each with a level",
		"containerd_registry_auth: [{registry: r, username: u}]":            "needs username and password",
		"containerd_registries_mirrors: [{prefix: ../x, mirrors: []}]":      "A prefix is a registry's host",
		"kubelet_custom_flags: ['--a=1 --b=2']":                             "Write one flag in each item",
		"kube_network_plugin: kube-router":                                  "cannot install kube-router",
		"kube_version: 1.38.0\netcd_image_tag: 3.5.21-0":                    "flags that only 3.6 and later know",
		"kube_oidc_auth: true":                                              "no effect without kube_oidc_url",
		"ipv6_stack: true\nkube_pods_subnet_ipv6: fd85:ee78:d8a6:8607::/64": "must be IPv6 CIDRs that do not overlap",
	}
	for line := range bad {
		variables = append(variables, line)
	}
	objects, problems := p.Rendered("[kube_control_plane]\ncp1\n", "kube_bootstrap: true\n"+strings.Join(variables, "\n"))
	assert.Empty(t, objects)
	assert.NotContains(t, problems, "short-canary")
	for _, message := range bad {
		assert.Contains(t, problems, message)
	}
}
