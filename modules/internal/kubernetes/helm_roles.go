package kubernetes

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/release"
	"github.com/runner/runner/internal/kube/prune"
	"github.com/runner/runner/internal/module"
)

// A role's record lists each of its releases as one object, an empty ConfigMap called its marker. So a release that the
// role no longer has is an orphan like any other, and whatever deletes the marker uninstalls the release first.

const markerPrefix = "runner-role-release."

func markerOf(c *module.Call) (*kube.Object, error) {
	vars := variables{env: c.Env}
	name := markerPrefix + c.Args.String("release_namespace") + "." + c.Args.String("name")
	return kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: vars.recordNamespace(), Name: name}.Object(), vars.err
}

// markerPlan is empty outside a role.
type markerPlan struct {
	cluster *apply.Applier
	apply   *apply.Plan
	removal []*kube.Change
}

func (cs *clusters) planMarker(ctx context.Context, c *module.Call, cluster *apply.Applier, s selection) (plan markerPlan, err error) {
	plan.cluster = cluster
	set, err := cs.enterRole(ctx, c, cluster, s, nil)
	if set == nil || err != nil {
		return plan, err
	}
	marker, err := markerOf(c)
	if err != nil {
		return plan, err
	}
	if c.Args.String("state") == "absent" {
		plan.removal, err = cluster.PlanDelete(ctx, []kube.Ref{kube.RefOf(marker)})
	} else {
		plan.apply, err = cluster.PlanApply(ctx, []*kube.Object{marker}, set)
	}
	return plan, err
}

// changes is empty unless the marker changes, since it is none of the chart's objects.
func (m markerPlan) changes() []*kube.Change {
	if m.apply != nil && kube.AnyChange(m.apply.Changes()) {
		return m.apply.Changes()
	}
	if kube.AnyChange(m.removal) {
		return m.removal
	}
	return nil
}

func (m markerPlan) before(ctx context.Context) error {
	if m.apply == nil || !kube.AnyChange(m.apply.Changes()) {
		return nil
	}
	return m.cluster.Apply(ctx, m.apply)
}

func (m markerPlan) after(ctx context.Context) error { return m.cluster.Delete(ctx, m.removal, false) }

// planUninstalls plans the end of each release whose marker a role is about to delete.
func (cs *clusters) planUninstalls(ctx context.Context, prunes []*prune.Plan) (plans []*release.Plan, err error) {
	for _, pruned := range prunes {
		for _, change := range pruned.Changes {
			which, isMarker := strings.CutPrefix(change.Ref.Name, markerPrefix)
			if !isMarker || change.Ref.Kind != "ConfigMap" || change.Action != kube.Deleted {
				continue
			}
			namespace, name, _ := strings.Cut(which, ".")
			plan, err := cs.release(pruned.Cluster(), namespace, name).PlanUninstall(ctx)
			plans = append(plans, plan)
			if err != nil {
				return nil, err
			}
		}
	}
	return plans, nil
}
