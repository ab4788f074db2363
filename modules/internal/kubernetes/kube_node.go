package kubernetes

import (
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value/schema"
)

func nodeModule(clusters Clusters) *module.Module {
	return &module.Module{
		Name:    "kube_node",
		Summary: "Sets some of a node's labels and taints, and cordons it. Those not named are left alone.",
		Args: clusterArgs(
			module.Text("name", "The node; by default inventory_hostname, also under delegate_to."),
			module.Arg{Name: "labels", Type: schema.MapOf(schema.Any()), Doc: "Labels to set; null removes one."},
			module.TextList("taints", `Taints as kubectl writes them: "key=value:NoSchedule" sets one, and "key-" removes it.`).
				WithCheck(clusters.CheckTaints),
			module.OptionalFlag("cordon", "Whether new pods are kept off it.")),
		Results: []string{"objects"},
		Plan:    clusters.PlanNode,
	}
}
