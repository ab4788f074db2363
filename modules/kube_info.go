package modules

import (
	"context"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/value"
)

func (b builtin) KubeInfo() *Module {
	cs := b.clusters
	return &Module{
		Name:    "kube_info",
		Summary: "Reads objects into resources, which is empty when there are none. A list without namespace covers all namespaces.",
		Args: clusterArgs(append(objectArgs("One object."), text("selector", "A label selector."),
			text("field_selector", "A field selector."))...),
		Results: []string{"resources"},
		Check:   needKind,
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			client, _, err := cs.connect(ctx, c)
			if err != nil {
				return plan, err
			}
			objects, err := client.Find(ctx, c.Args.ref(), c.Args.String("selector"), c.Args.String("field_selector"))
			var resources []any
			for _, o := range objects {
				for _, text := range kube.Secrets(o) {
					c.Env.Secrets().Add(text)
				}
				o.SetManagedFields(nil)
				resources = append(resources, o.Object)
			}
			plan.Set("resources", value.FromGo(resources))
			return plan, err
		},
	}
}
