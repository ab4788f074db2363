package kubernetes

import (
	"context"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) infoModule() *module.Module {
	return &module.Module{
		Name:    "kube_info",
		Summary: "Reads objects into resources, which is empty when there are none. A list without namespace covers all namespaces.",
		Args: clusterArgs(append(objectArgs("One object."), module.Text("selector", "A label selector."),
			module.Text("field_selector", "A field selector."))...),
		Results: []string{"resources"},
		Check:   checkInfo,
		Plan:    cs.planInfo,
	}
}

func (cs *clusters) planInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	var resources []value.Value
	err = cluster.Each(ctx, ref(c.Args), c.Args.String("selector"), c.Args.String("field_selector"), func(o *kube.Object) {
		hideSecrets(c, o)
		o.SetManagedFields(nil)
		resources = append(resources, value.FromGo(o.Object))
	})
	plan.Set("resources", value.List(resources...))
	return plan, err
}

func checkInfo(c *module.Call) error { return needKind(c) }
