package kubernetes

import (
	"cmp"
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/runner/runner/internal/kube/helm/release"
	"github.com/runner/runner/internal/kube/status"

	"github.com/runner/runner/internal/kube/record"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) roleInfoModule() *module.Module {
	return &module.Module{
		Name: "kube_role_info",
		Summary: "Lists the roles that the cluster has a record of and the releases that runner has worked on, " +
			"each with its objects that are missing or not ready.",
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
	if err != nil && !apierrors.IsForbidden(err) {
		return plan, err
	}
	releases, errReleases := release.Examine(ctx, cluster.Client)
	if errReleases != nil && (err != nil || !apierrors.IsForbidden(errReleases)) {
		return plan, errReleases
	}
	if forbidden := cmp.Or(err, errReleases); forbidden != nil {
		warn(&plan.Result, "The list is not whole: "+forbidden.Error())
	}
	var roles []value.Value
	for _, health := range records {
		roles = append(roles, value.Object(healthFields(health)))
	}
	for _, health := range releases {
		fields := healthFields(record.Health{Name: health.Name, ID: health.Namespace, Objects: health.Objects, Problems: health.Problems})
		metadata := health.Metadata()
		fields["release"] = plainValue(status.Release{
			Chart: metadata.Name, Version: metadata.Version, AppVersion: metadata.AppVersion, Revision: health.Revision, State: health.Status,
		})
		roles = append(roles, value.Object(fields))
	}
	plan.Set("roles", value.List(roles...))
	return plan, nil
}

func healthFields(health record.Health) map[string]value.Value {
	return map[string]value.Value{
		"name": value.String(health.Name), "id": value.String(health.ID), "objects": value.Int(health.Objects),
		"healthy": value.Bool(len(health.Problems) == 0), "problems": value.Strings(health.Problems),
	}
}
