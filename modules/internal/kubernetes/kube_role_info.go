package kubernetes

import (
	"context"

	"github.com/runner/runner/internal/kube/record"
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
	cluster, _, err := cs.connect(ctx, c)
	if err != nil {
		return plan, err
	}
	records, err := record.Examine(ctx, cluster.Client)
	roles := make([]value.Value, len(records))
	for i, health := range records {
		roles[i] = value.Object(map[string]value.Value{
			"name": value.String(health.Name), "id": value.String(health.ID), "objects": value.Int(health.Objects),
			"healthy": value.Bool(len(health.Problems) == 0), "problems": value.Strings(health.Problems),
		})
	}
	plan.Set("roles", value.List(roles...))
	return plan, err
}
