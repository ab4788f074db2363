//go:build live

package live

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func testKubeRay(t *testing.T, c *cluster) {
	c.loadImages("quay.io/kuberay/operator:v1.5.0", "quay.io/kuberay/operator:v1.5.2", "rayproject/ray:2.46.0")
	c.tag("rayproject/ray:2.46.0", "rayproject/ray:second")
	c.standIn("fluent/fluent-bit:1.9.6")
	// By default each pod asks for a whole core, and an image without a tag is pulled each time.
	variables := edited(t, example(t, "kuberay"), "image: busybox", "image: "+lab.BusyBoxImage,
		"  name: fluentbit\n", "  name: fluentbit\n  "+idleCommand+"\n",
		"<<: &logging\n", "<<: &logging\n        resources: {requests: {cpu: 10m, memory: 10M}}\n")
	edit := func(oldAndNew ...string) string {
		variables = edited(t, variables, oldAndNew...)
		c.SetVariables(variables)
		return c.apply()
	}
	const head, workers = "ray.io/node-type=head", "ray.io/node-type=worker"
	const containers = "{{range .spec.containers}}{{.name}},{{end}}"
	pods := func(selector, template string) []string { return c.readyPods("ray-demo", selector, template) }

	edit()
	require.Equal(t, []string{"ray-head,fluentbit,autoscaler,"}, pods(head, containers))
	require.Equal(t, []string{"ray-worker,fluentbit,", "ray-worker,fluentbit,"}, pods(workers, containers))
	c.requireConverged()

	t.Log("The autoscaler's count stays")
	c.Kubectl("-n", "ray-demo", "patch", "raycluster/demo", "--type=json", "-p",
		`[{"op": "replace", "path": "/spec/workerGroupSpecs/1/replicas", "value": 3}]`)
	c.Await("^3$", "-n", "ray-demo", "get", "raycluster/demo", "-o", "jsonpath={.status.readyWorkerReplicas}")
	c.requireConverged()

	t.Log("A count")
	edit("enableInTreeAutoscaling: true", "enableInTreeAutoscaling: false", "replicas: 2", "replicas: 5\n      maxReplicas: 5")
	require.Len(t, pods(workers, podUID), 5)

	t.Log("An image, after which the operator leaves status as it is")
	before := pods("", podUID)
	output := edit("namespace: ray-demo", "namespace: ray-demo\n    image: {tag: second}")
	require.Contains(t, output, "kuberay_restart_pods=true")
	require.Equal(t, before, pods("", podUID))
	generations := func(field string) string {
		return c.Kubectl("-n", "ray-demo", "get", "raycluster/demo", "-o", "jsonpath={"+field+"}")
	}
	require.NotEqual(t, generations(".metadata.generation"), generations(".status.observedGeneration"))
	edit("kuberay_enabled: true", "kuberay_enabled: true\nkuberay_restart_pods: true")
	require.Equal(t, slices.Repeat([]string{"rayproject/ray:second"}, 6), pods("", firstImage))
	c.requireConverged()

	t.Log("A setting of the workers leaves the head alone")
	before = pods(head, podUID)
	edit("maxReplicas: 5", "maxReplicas: 5\n      containerEnv: [{name: EDITED, value: here}]")
	require.Equal(t, slices.Repeat([]string{"EDITED"}, 5), pods(workers, "{{(index (index .spec.containers 0).env 0).name}}"))
	require.Equal(t, before, pods(head, podUID))

	t.Log("1.5.2 starts, and makes the Secret that authOptions asks for")
	c.SetVariables(variables + `kuberay_version: 1.5.2
kube_patches: [{target: {kind: RayCluster}, patch: {spec: {rayVersion: 2.52.0, authOptions: {mode: token}}}}]
`)
	c.apply()
	c.Kubectl("-n", "ray-demo", "get", "secret/demo")
	c.requireConverged()

	c.requireNothingForbidden("ray-system", "app.kubernetes.io/name=kuberay-operator")
	c.uninstall("kuberay")
	c.Await("^$", "-n", "ray-demo", "get", "rayclusters,pods", "-o", "name")
	c.Kubectl("delete", "namespace", "ray-demo", "ray-system", "--timeout=2m")
}
