package addons

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

const (
	oneHost        = "[kube_control_plane]\nlocalhost ansible_connection=local\n"
	exclusionLabel = "node.kubernetes.io/exclude-from-external-load-balancers"
)

func firstContainer(workload map[string]any) any {
	return labtest.Dig(workload, "spec", "template", "spec", "containers").([]any)[0]
}

func TestMetalLBAnnouncesFromAControlPlaneThatRunsPods(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	for _, c := range []struct {
		nodes, variables string
		ignoresLabel     bool
	}{
		{"localhost", "", true},
		{"worker", "", false},
		{"worker", "metallb_speaker_ignore_exclude_lb: true", true},
		{"localhost", "metallb_speaker_ignore_exclude_lb: false", false},
	} {
		objects, problems := p.Rendered(oneHost+"[kube_node]\n"+c.nodes, "metallb_enabled: true\n"+c.variables)
		require.Empty(t, problems)
		require.Equal(t, c.ignoresLabel, strings.Contains(fmt.Sprint(firstContainer(objects["DaemonSet speaker"])), "--ignore-exclude-lb"), c)
		require.NotContains(t, labtest.Dig(firstContainer(objects["Deployment controller"]), "args"), "--ignore-exclude-lb")
	}
}

func TestMetalLBWarnsWhenNoNodeCanAnnounce(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "inventory")
	node := func(name, label, taint string) {
		// Without the ---, an older kubectl takes a file that starts with a brace for JSON.
		p.Write("node.yaml", "---\n"+fmt.Sprintf(`{apiVersion: v1, kind: Node, metadata: {name: %s, labels: {kubernetes.io/os: linux, %s: ""}},
			spec: {taints: [{key: %s, effect: NoSchedule}]}}`, name, label, taint))
		p.Must("kubectl", "create", "-f", "node.yaml")
	}
	warning := func(variables string) string {
		_, text, _ := strings.Cut(p.Run(labtest.PlaybookArgs("-t", "metallb", "--check", "-e", "{"+variables+"}")...).Output,
			"No node can announce")
		return strings.Split(text, "\n")[0]
	}
	node("control", exclusionLabel, "node-role.kubernetes.io/control-plane")
	require.Contains(t, warning(""), exclusionLabel)
	require.Empty(t, warning(`"metallb_speaker_ignore_exclude_lb": true`))
	require.Contains(t, warning(`"metallb_speaker_nodeselector": {"edge": "yes"}`), "nodeselector")
	node("worker", "worker", "gpu")
	require.Contains(t, warning(""), exclusionLabel)
	require.Empty(t, warning(`"metallb_speaker_tolerations": [{"operator": "Exists"}]`))
}

func TestMetalLBConfigurationsThatItWouldNotUse(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "inventory")
	args := labtest.PlaybookArgs("-t", "metallb")
	p.Run(args...)

	sample := p.Read("inventory/group_vars/all/addons.yml")
	p.Write("inventory/group_vars/all/addons.yml", strings.Replace(sample, "reserved:", "renamed:", 1))
	renamed := p.Try(args...)
	require.Equal(t, []int{2, 0}, []int{renamed.Code, renamed.Changed})
	require.Contains(t, renamed.Output, "wanted in the pool renamed, but the cluster's pool reserved has 198.51.100.0/28")
	p.Write("inventory/group_vars/all/addons.yml", sample)

	setStatus := func(object, status string) {
		p.Must("kubectl", "-n", "metallb-system", "patch", object, "--subresource=status", "--type=merge", "-p", `{"status": {`+status+`}}`)
	}
	setStatus("deploy/controller", `"observedGeneration": 1, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1,
		"conditions": [{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]`)
	args = append(args, "-e", "kube_wait_ready=true kube_wait_timeout=1")
	require.Contains(t, p.Try(args...).Output, "DaemonSet metallb-system/speaker")
	setStatus("ds/speaker", `"observedGeneration": 1, "desiredNumberScheduled": 1, "currentNumberScheduled": 1, "updatedNumberScheduled": 1,
		"numberAvailable": 1, "numberReady": 1`)
	p.Write("state.yaml", "---\n{apiVersion: metallb.io/v1beta1, kind: ConfigurationState, metadata: {name: speaker-a, namespace: metallb-system}}")
	p.Must("kubectl", "create", "-f", "state.yaml")
	setStatus("configurationstate/speaker-a", `"result": "Invalid", "errorSummary": "no such community"`)
	refused := p.Try(args...)
	require.Equal(t, 2, refused.Code)
	require.Contains(t, refused.Output, "MetalLB does not use its configuration: no such community")
	setStatus("configurationstate/speaker-a", `"result": "Valid", "errorSummary": ""`)
	require.Zero(t, p.Run(args...).Changed)

	_, problems := labtest.NewProject(t).Rendered(oneHost, `
metallb_enabled: true
metallb_config:
  address_pools: {p: {ip_range: [192.0.2.0/28, "2001:db8::/112"]}}
  layer3:
    metallb_peers:
      r: {peer_address: 192.0.2.99, peer_asn: 1, my_asn: 2, address_pool: [p], communities: ["1:1", nopeer, typo], aggregation_length: 24}
`)
	require.Equal(t, 3, strings.Count(problems, "Warning:"), problems)
	for _, want := range []string{"typo is not in", "only IPv4", "/24 is wider than 192.0.2.0/28"} {
		require.Contains(t, problems, want)
	}
}

func TestMetalLBWorkloadSettings(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	objects, problems := p.Rendered(oneHost, `
metallb_enabled: true
metallb_config:
  controller: &both
    replicas: 2
    affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}}}
    topologySpreadConstraints: [{maxSkew: 1}]
    priorityClassName: high
    runtimeClassName: runc
    resources: {limits: {memory: 1Gi}}
    labels: {team: "on"}
    podAnnotations: {prometheus.io/scrape: "false"}
  speaker: *both
`)
	require.Contains(t, problems, "elect no leader")
	require.Contains(t, problems, "once on each node")
	require.EqualValues(t, 2, labtest.Dig(objects["Deployment controller"], "spec", "replicas"))
	require.Nil(t, labtest.Dig(objects["DaemonSet speaker"], "spec", "replicas"))
	for _, name := range []string{"Deployment controller", "DaemonSet speaker"} {
		pod := labtest.Dig(objects[name], "spec", "template")
		require.Contains(t, labtest.Dig(pod, "spec", "affinity"), "nodeAffinity")
		require.Len(t, labtest.Dig(pod, "spec", "topologySpreadConstraints"), 1)
		require.Equal(t, []any{"high", "runc", "1Gi", "on", "metallb", "false", "7472"}, []any{
			labtest.Dig(pod, "spec", "priorityClassName"), labtest.Dig(pod, "spec", "runtimeClassName"),
			labtest.Dig(firstContainer(objects[name]), "resources", "limits", "memory"),
			labtest.Dig(pod, "metadata", "labels", "team"), labtest.Dig(pod, "metadata", "labels", "app"),
			labtest.Dig(pod, "metadata", "annotations", "prometheus.io/scrape"), labtest.Dig(pod, "metadata", "annotations", "prometheus.io/port"),
		})
	}
	_, problems = p.Rendered(oneHost, "{metallb_enabled: true, metallb_config: {speaker: {labels: {app: x}}, controller: {replicas: 0.5}}}")
	require.Contains(t, problems, "select the pods")
	require.Contains(t, problems, "whole number")
}

func TestOldKubesprayNamesAreObeyedOrNamed(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	const current = `metallb_enabled: true
metrics_server_enabled: true
metallb_config:
  address_pools: {silent: {ip_range: [192.0.2.0/25]}, explicit: {ip_range: [192.0.2.128/25], auto_assign: true, avoid_buggy_ips: false}}
  layer2: [silent]
`
	objects, problems := p.Rendered(oneHost, current+`metallb_auto_assign: false
metallb_avoid_buggy_ips: true
metallb_protocol: layer2
metallb_pool_name: silent
metrics_server_resizer: false
metrics_server_kubelet_preferred_address_types: ""
k8s_image_pull_policy: Always`)
	require.Empty(t, problems, "these say nothing else than the current settings do")
	for pool, want := range map[string][]any{"silent": {false, true}, "explicit": {true, false}} {
		spec := objects["IPAddressPool "+pool]["spec"]
		require.Equal(t, want, []any{labtest.Dig(spec, "autoAssign"), labtest.Dig(spec, "avoidBuggyIPs")}, pool)
	}
	server := firstContainer(objects["Deployment metrics-server"])
	require.Equal(t, "Always", labtest.Dig(server, "imagePullPolicy"))
	require.NotContains(t, fmt.Sprint(server), "address-types")

	old := strings.Split(`metallb_protocol: bgp
metallb_pool_name: loadbalanced
metallb_limits_cpu: 100m
metallb_limits_mem: 100Mi
metallb_controller_digest_checksum: x
metallb_speaker_digest_checksum: x
metallb: {protocol: layer2}
metrics_server_cpu: 40m
metrics_server_memory: 35Mi
metrics_server_memory_per_node: 4Mi
metrics_server_min_cluster_size: 5
metrics_server_resizer: true
metrics_server_digest_checksum: x`, "\n")
	objects, problems = p.Rendered(oneHost, current+strings.Join(old, "\n")+"\naddon_resizer_limits_cpu: 40m")
	require.NotEmpty(t, objects, problems)
	for _, line := range old {
		require.Contains(t, problems, line)
	}
	require.Contains(t, problems, "addon_resizer_limits_cpu has no effect")
}
