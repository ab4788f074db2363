package addons

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestRayAutoscalerKeepsItsNumbers(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "examples/kuberay")
	p.Run(labtest.PlaybookArgs()...)
	p.Must("kubectl", "-n", "ray-demo", "patch", "raycluster/demo", "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/workerGroupSpecs/0/replicas", "value": 3}]`)
	require.Zero(t, p.Run(labtest.PlaybookArgs()...).Changed)
	p.Write("inventory/group_vars/all.yml", strings.Replace(p.Read("inventory/group_vars/all.yml"), "maxReplicas: 4", "maxiReplicas: 8", 1))
	require.Equal(t, []string{"configured RayCluster demo"}, p.Run(labtest.PlaybookArgs()...).Touched())
	require.Equal(t, "3 8 ray-worker fluentbit", p.Must("kubectl", "-n", "ray-demo", "get", "raycluster/demo", "-o",
		"jsonpath={.spec.workerGroupSpecs[0].replicas} {.spec.workerGroupSpecs[0].maxReplicas} "+
			"{.spec.workerGroupSpecs[0].template.spec.containers[*].name}"))
}

func TestRayEditsAndPods(t *testing.T) {
	t.Parallel()
	p, _ := labtest.AddOn(t, "examples/kuberay")
	p.Write("inventory/group_vars/all.yml", "kuberay_enabled: true\nray_clusters: {demo: {worker: {replicas: 1}}}\n")
	p.Run(labtest.PlaybookArgs()...)
	markAvailable(p, "ray-system", "kuberay-operator")
	p.Must("kubectl", "patch", "raycluster/demo", "--type=merge", "--subresource=status", "-p",
		`{"status": {"state": "ready", "observedGeneration": 1}}`)
	makePod := func(name, group, spec, phase string) {
		hash := p.Must("kubectl", "get", "raycluster/demo", "-o", "jsonpath={.spec."+spec+`.template.metadata.labels.runner\.io/template-hash}`)
		asOperator(p, fmt.Sprintf(`---
{apiVersion: v1, kind: Pod, spec: {containers: [{name: c, image: i}]}, status: {phase: %s, conditions: [{type: Ready, status: "%s"}]},
 metadata: {name: %s, labels: {ray.io/cluster: demo, ray.io/is-ray-node: "yes", ray.io/group: %s, runner.io/template-hash: %q}}}`,
			phase, map[string]string{"Running": "True", "Pending": "False"}[phase], name, group, hash))
	}
	makePod("head", "headgroup", "headGroupSpec", "Running")
	makePod("busy", "workergroup", "workerGroupSpecs[0]", "Running")
	makePod("stuck", "workergroup", "workerGroupSpecs[0]", "Pending")
	require.NotContains(t, p.Run(waitingArgs()...).Output, "kuberay_restart_pods")

	// The operator's observedGeneration stays at 1 from here on.
	editVariables(p, "replicas: 1", "replicas: 1, image: {tag: new}")
	edit := p.Run(waitingArgs()...)
	require.Contains(t, edit.Output, "were not made from its present settings: busy.")
	require.Equal(t, "pod/busy\npod/head\n", p.Must("kubectl", "get", "pods", "-o", "name"))

	editVariables(p, "kuberay_enabled: true", "kuberay_enabled: true\nkuberay_restart_pods: true")
	require.Contains(t, p.Try(waitingArgs()...).Output, "0 of 1 with ray.io/cluster=demo,ray.io/group=workergroup")
	require.Equal(t, "pod/head\n", p.Must("kubectl", "get", "pods", "-o", "name"))
	makePod("new", "workergroup", "workerGroupSpecs[0]", "Running")
	require.Zero(t, p.Run(waitingArgs()...).Changed)

	// Pasted values of a release "shop", which Helm has named shop-kuberay.
	asOperator(p, `---
{apiVersion: ray.io/v1, kind: RayCluster, metadata: {name: shop-kuberay, annotations: {meta.helm.sh/release-name: shop}},
 spec: {headGroupSpec: {template: {}}}}`)
	editVariables(p, "{demo:", "{shop: {nameOverride: kuberay, fullnameOverride: ''}, demo:")
	twin := p.Try(labtest.PlaybookArgs()...)
	require.Equal(t, 2, twin.Code)
	require.Contains(t, twin.Output, "Helm would name it shop-kuberay")
	require.Contains(t, twin.Output, "would start a second cluster")
	require.Empty(t, twin.Touched())
	editVariables(p, "fullnameOverride: ''", "fullnameOverride: shop")
	require.Equal(t, []string{"created RayCluster shop"}, p.Run(labtest.PlaybookArgs()...).Touched())
}

func TestRayPatchVersionsGetTheirRights(t *testing.T) {
	t.Parallel()
	p := labtest.NewProject(t)
	for setting, want := range map[string]bool{"": false, "kuberay_version: v1.5.1": true, "kuberay_image: r.example/operator:v1.5.2": true} {
		variables := "kuberay_enabled: true\n" + setting
		require.Equal(t, want, strings.Contains(fmt.Sprint(renderedObject(p, variables, "ClusterRole kuberay-operator")), "[secrets]"), setting)
		count := 0
		if want {
			count = 3
		}
		require.Equal(t, count, strings.Count(p.Offline("render", labtest.PlaybookArgs()...), "authOptions:"), setting)
	}
}
