package kubemodule

import (
	"context"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// PlanInfo implements the module kube_info.
func (cs *Clusters) PlanInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	client, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	var resources []value.Value
	err = client.Each(ctx, ref(c.Args), c.Args.String("selector"), c.Args.String("field_selector"), func(o *kube.Object) {
		hideSecrets(c, o)
		o.SetManagedFields(nil)
		resources = append(resources, value.FromGo(o.Object))
	})
	plan.Set("resources", value.List(resources...))
	return plan, err
}

// CheckInfo finds the mistakes in a kube_info task.
func (*Clusters) CheckInfo(c *module.Call) error { return needKind(c) }
