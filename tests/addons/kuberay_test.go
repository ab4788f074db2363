package tests

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRayAutoscalerKeepsItsNumbers(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/kuberay")
	p.run(playbookArgs()...)
	p.must("kubectl", "-n", "ray-demo", "patch", "raycluster/demo", "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 3}]`)
	require.Zero(t, p.run(playbookArgs()...).changed)
	p.write("inventory/group_vars/all.yml", strings.Replace(p.read("inventory/group_vars/all.yml"), "maxReplicas: 4", "maxiReplicas: 8", 1))
	require.Equal(t, []string{"configured RayCluster demo"}, p.run(playbookArgs()...).touched())
	require.Equal(t, "3 8 ray-worker fluentbit", p.must("kubectl", "-n", "ray-demo", "get", "raycluster/demo", "-o",
		"jsonpath={.spec.workerGroupSpecs[0].replicas} {.spec.workerGroupSpecs[0].maxReplicas} "+
			"{.spec.workerGroupSpecs[0].template.spec.containers[*].name}"))
}

func TestRayEditsAndPods(t *testing.T) {
	t.Parallel()
	p, _ := addOn(t, "examples/kuberay")
	p.write("inventory/group_vars/all.yml", "kuberay_enabled: true\nray_clusters: {demo: {worker: {replicas: 1}}}\n")
	p.run(playbookArgs()...)
	p.markAvailable("ray-system", "kuberay-operator")
	p.must("kubectl", "patch", "raycluster/demo", "--type=merge", "--subresource=status", "-p",
		`{"status": {"state": "ready", "observedGeneration": 1}}`)
	makePod := func(name, group, spec, phase string) {
		hash := p.must("kubectl", "get", "raycluster/demo", "-o", "jsonpath={.spec."+spec+`.template.metadata.labels.runner\.io/template-hash}`)
		p.asOperator(fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i}]}, status: {phase: %s, conditions: [{type: Ready, status: "%s"}]},
 metadata: {name: %s, labels: {ray.io/cluster: demo, ray.io/is-ray-node: "yes", ray.io/group: %s, runner.io/template-hash: %q}}}`,
			phase, map[string]string{"Running": "True", "Pending": "False"}[phase], name, group, hash))
	}
	makePod("head", "headgroup", "headGroupSpec", "Running")
	makePod("busy", "workergroup", "workerGroupSpecs[0]", "Running")
	makePod("stuck", "workergroup", "workerGroupSpecs[0]", "Pending")
	require.NotContains(t, p.run(waitingArgs()...).output, "kuberay_restart_pods")

	// The operator's observedGeneration stays at 1 from here on.
	p.editVariables("replicas: 1", "replicas: 1, image: {tag: new}")
	edit := p.run(waitingArgs()...)
	require.Contains(t, edit.output, "were not made from its present settings: busy.")
	require.Equal(t, "pod/busy\npod/head\n", p.must("kubectl", "get", "pods", "-o", "name"))

	p.editVariables("kuberay_enabled: true", "kuberay_enabled: true\nkuberay_restart_pods: true")
	require.Contains(t, p.try(waitingArgs()...).output, "0 of 1 with ray.io/cluster=demo,ray.io/group=workergroup")
	require.Equal(t, "pod/head\n", p.must("kubectl", "get", "pods", "-o", "name"))
	makePod("new", "workergroup", "workerGroupSpecs[0]", "Running")
	require.Zero(t, p.run(waitingArgs()...).changed)

	// Pasted values of a release "shop", which Helm has named shop-kuberay.
	p.asOperator(`---
{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: shop-kuberay, annotations: {meta.helm.sh/release-name: shop}},
 spec: {headGroupSpec: {template: {}}}}`)
	p.editVariables("{demo:", "{shop: {nameOverride: kuberay, fullnameOverride: ''}, demo:")
	twin := p.try(playbookArgs()...)
	require.Equal(t, 2, twin.code)
	require.Contains(t, twin.output, "Helm would name it shop-kuberay")
	require.Contains(t, twin.output, "would start a second cluster")
	require.Empty(t, twin.touched())
	p.editVariables("fullnameOverride: ''", "fullnameOverride: shop")
	require.Equal(t, []string{"created RayCluster shop"}, p.run(playbookArgs()...).touched())
}

func TestRayPatchVersionsGetTheirRights(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for setting, want := range map[string]bool{"": false, "kuberay_version: v1.5.1": true, "kuberay_image: r.example/operator:v1.5.2": true} {
		variables := "kuberay_enabled: true\n" + setting
		require.Equal(t, want, strings.Contains(fmt.Sprint(p.renderedObject(variables, "ClusterRole kuberay-operator")), "[secrets]"), setting)
		require.Equal(t, map[bool]int{true: 3}[want], strings.Count(p.offline("render", playbookArgs()...), "authOptions:"), setting)
	}
}
