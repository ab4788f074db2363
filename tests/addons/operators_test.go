package addons

import (
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

// The tests of the operators' roles play the operator's part by hand. tests/live runs the real ones.

func editVariables(p *labtest.Project, old, with string) {
	variables := p.Read("inventory/group_vars/all.yml")
	require.Contains(p.T, variables, old)
	p.Write("inventory/group_vars/all.yml", strings.Replace(variables, old, with, 1))
}

// asOperator applies objects as another field manager, and then their status.
func asOperator(p *labtest.Project, manifest string) {
	p.Write("operator.yaml", manifest)
	apply := []string{"apply", "--server-side", "--force-conflicts", "--field-manager=operator", "-f", "operator.yaml"}
	p.Must("kubectl", apply...)
	if strings.Contains(manifest, "status:") {
		p.Must("kubectl", append(apply, "--subresource=status")...)
	}
}

// markAvailable gives Deployments of one pod the status of a finished rollout.
func markAvailable(p *labtest.Project, namespace string, names ...string) {
	for _, name := range names {
		generation := p.Must("kubectl", "-n", namespace, "get", "deployment", name, "-o", "jsonpath={.metadata.generation}")
		p.Must("kubectl", "-n", namespace, "patch", "deployment", name, "--subresource=status", "-p", `{"status": {"observedGeneration": `+
			generation+`, "replicas": 1, "updatedReplicas": 1, "readyReplicas": 1, "availableReplicas": 1, "conditions": [
			{"type": "Available", "status": "True"}, {"type": "Progressing", "status": "True", "reason": "NewReplicaSetAvailable"}]}}`)
	}
}

// waitingArgs turn the waits on, and let them fail soon.
func waitingArgs() []string {
	return labtest.PlaybookArgs("-e", "kube_wait_ready=true kube_wait_timeout=1")
}

func uninstallArgs(p *labtest.Project, role string) []string {
	p.Write("absent.hcl", "play \"x\" {\n hosts = \"all\"\n role \""+role+"\" { state = \"absent\" }\n}\n")
	return []string{"-i", "inventory", "absent.hcl"}
}

// renderedObject returns one object, named as "Kind name", that cluster.hcl makes of the variables.
func renderedObject(p *labtest.Project, variables, name string) map[string]any {
	objects, problems := p.Rendered("[kube_control_plane]\nh\n", variables)
	require.Contains(p.T, objects, name, problems)
	return objects[name]
}
