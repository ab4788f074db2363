package kubemodule

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// PlanRoleInfo implements the module kube_role_info.
func (cs *Clusters) PlanRoleInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	client, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	records, err := client.Health(ctx)
	roles := make([]value.Value, len(records))
	for i, record := range records {
		roles[i] = value.Object(map[string]value.Value{
			"name": value.String(record.Name), "id": value.String(record.ID), "objects": value.Int(record.Objects),
			"healthy": value.Bool(len(record.Problems) == 0), "problems": value.Strings(record.Problems),
		})
	}
	plan.Set("roles", value.List(roles...))
	return plan, err
}
