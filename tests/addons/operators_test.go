package tests

import (
	"strings"

	"github.com/stretchr/testify/require"
)

// The tests of the operators' roles play the operator's part by hand. tests/live runs the real ones.

func (p *project) editVariables(old, with string) {
	variables := p.read("inventory/group_vars/all.yml")
	require.Contains(p.t, variables, old)
	p.write("inventory/group_vars/all.yml", strings.Replace(variables, old, with, 1))
}

// asOperator applies objects as another field manager, and then their status.
func (p *project) asOperator(manifest string) {
	p.write("operator.yaml", manifest)
	apply := []string{"apply", "--server-side", "--force-conflicts", "--field-manager=operator", "-f", "operator.yaml"}
	p.must("kubectl", apply...)
	if strings.Contains(manifest, "status:") {
		p.must("kubectl", append(apply, "--subresource=status")...)
	}
}

// markAvailable gives Deployments of one pod the status of a finished rollout.
func (p *project) markAvailable(namespace string, names ...string) {
	for _, name := range names {
		generation := p.must("kubectl", "-n", namespace, "get", "deployment", name, "-o", "jsonpath={.metadata.generation}")
		p.must("kubectl", "-n", namespace, "patch", "deployment", name, "--subresource=status", "-p", `{"status": {"observedGeneration": `+
			generation+`, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1, "conditions": [
			{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}}`)
	}
}

// waitingArgs turn the waits on, and let them fail soon.
func waitingArgs() []string { return playbookArgs("-e", "kube_wait_ready=true kube_wait_timeout=1") }

func (p *project) uninstallArgs(role string) []string {
	p.write("absent.hcl", "play \"x\" {\n hosts = \"all\"\n role \""+role+"\" { state = \"absent\" }\n}\n")
	return []string{"-i", "inventory", "absent.hcl"}
}

// renderedObject returns one object, named as "Kind name", that cluster.hcl makes of the variables.
func (p *project) renderedObject(variables, name string) map[string]any {
	objects, problems := p.rendered("[kube_control_plane]\nh\n", variables)
	require.Contains(p.t, objects, name, problems)
	return objects[name]
}
