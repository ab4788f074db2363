package kubernetes

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) roleInfoModule() *module.Module {
	return &module.Module{
		Name:    "kube_role_info",
		Summary: "Lists the roles and Helm releases that the cluster has a record of, each with its objects that are missing or not ready.",
		Args:    clusterArgs(),
		Results: []string{"roles"},
		Plan:    cs.planRoleInfo,
	}
}

func (cs *clusters) planRoleInfo(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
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
