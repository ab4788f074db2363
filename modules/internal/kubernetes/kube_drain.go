package kubernetes

import "github.com/runner/runner/internal/module"

func drainModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "kube_drain",
		Summary: "Cordons a node and evicts its pods, as kubectl drain does, honouring disruption budgets.",
		Args: clusterArgs(
			module.Text("name", "The node; by default inventory_hostname, also under delegate_to."),
			module.Duration("timeout", "How long it may take; by default kube_wait_timeout."),
			module.Flag("ignore_daemonsets", true, "Leave the pods of DaemonSets where they are."),
			module.Flag("delete_emptydir_data", false, "Evict pods with emptyDir volumes too, losing that data."),
			module.Flag("force", false, "Evict pods that no controller would make again."),
			module.Number("grace_period", "Seconds for each pod to stop; by default its own."),
			module.Text("pod_selector", "Evict only the pods with these labels.")),
		Results: []string{"objects", "pods"},
		Plan:    clusters.PlanDrain,
	}
}
