// Package kubernetes has the modules that work on clusters. They pick the cluster, turn a task's arguments into
// requests to the packages below internal/kube, and follow each role's objects across the run.
package kubernetes

import "github.com/runner/runner/internal/module"

// Modules returns them with fresh state for one run.
func Modules() []*module.Module {
	cs := newClusters()
	return []*module.Module{
		cs.kubeModule(), cs.helmModule(), cs.waitModule(), cs.infoModule(), cs.nodeModule(), cs.drainModule(), cs.roleInfoModule(),
		cs.k8sModule(), cs.k8sInfoModule(), cs.k8sJSONPatchModule(), cs.k8sScaleModule(), cs.k8sDrainModule(), cs.k8sClusterInfoModule(),
		cs.helmInfoModule(), cs.helmRepositoryModule(),
	}
}

func clusterArgs(own ...module.Arg) []module.Arg {
	return append(own,
		module.Path("kubeconfig", "A kubeconfig on the control machine, from inventory_dir."),
		module.Text("context", "The context in the kubeconfig."))
}

func objectArgs(nameDoc string) []module.Arg {
	return []module.Arg{
		module.Text("kind", "The kind, such as Deployment."),
		module.Text("api_version", "Its API version; needed only if two groups have the kind."),
		module.Text("name", nameDoc),
		module.Text("namespace", "The namespace, for an object that names none."),
	}
}
