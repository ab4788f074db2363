package kubernetes

import "github.com/runner/runner/internal/module"

func roleInfoModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "kube_role_info",
		Summary: "Lists the roles and Helm releases that the cluster has a record of, each with its objects that are missing or not ready.",
		Args:    clusterArgs(),
		Results: []string{"roles"},
		Plan:    clusters.PlanRoleInfo,
	}
}
