// Package kubernetes declares the modules that work on clusters. What they do is behind Clusters, so that
// neither this package nor the public one that lists the modules has to import client-go.
package kubernetes

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// Clusters does the modules' work, and holds the connections and records of one run.
type Clusters interface {
	module.RoleKeeper
	CheckChecksum(value.Value) error
	CheckApply(*module.Call) error
	PlanApply(context.Context, *module.Call) (module.Plan, error)
	CheckHelm(*module.Call) error
	PlanHelm(context.Context, *module.Call) (module.Plan, error)
	CheckWait(*module.Call) error
	PlanWait(context.Context, *module.Call) (module.Plan, error)
	CheckInfo(*module.Call) error
	PlanInfo(context.Context, *module.Call) (module.Plan, error)
	PlanRoleInfo(context.Context, *module.Call) (module.Plan, error)
	CheckK8s(*module.Call) error
	PlanK8s(context.Context, *module.Call) (module.Plan, error)
	CheckK8sInfo(*module.Call) error
	PlanK8sInfo(context.Context, *module.Call) (module.Plan, error)
	CheckTaints(value.Value) error
	PlanNode(context.Context, *module.Call) (module.Plan, error)
	PlanDrain(context.Context, *module.Call) (module.Plan, error)
}

// Modules declares them.
func Modules(clusters Clusters) []*module.Module {
	return []*module.Module{
		kubeModule(clusters), helmModule(clusters), waitModule(clusters), infoModule(clusters), nodeModule(clusters), drainModule(clusters),
		roleInfoModule(clusters),
		k8sModule(clusters), k8sInfoModule(clusters),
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
