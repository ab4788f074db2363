package kubernetes

import "github.com/runner/runner/internal/module"

func infoModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "kube_info",
		Summary: "Reads objects into resources, which is empty when there are none. A list without namespace covers all namespaces.",
		Args: clusterArgs(append(objectArgs("One object."), module.Text("selector", "A label selector."),
			module.Text("field_selector", "A field selector."))...),
		Results: []string{"resources"},
		Check:   clusters.CheckInfo,
		Plan:    clusters.PlanInfo,
	}
}
