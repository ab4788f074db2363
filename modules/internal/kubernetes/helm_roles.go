package kubernetes

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/release"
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
	client  *kube.Client
	apply   *kube.ApplyPlan
	removal []*kube.Change
}

func (cs *clusters) planMarker(ctx context.Context, c *module.Call, client *kube.Client, s selection) (plan markerPlan, err error) {
	plan.client = client
	set, err := cs.enterRole(ctx, c, client, s, nil)
	if set == nil || err != nil {
		return plan, err
	}
	marker, err := markerOf(c)
	if err != nil {
		return plan, err
	}
	if c.Args.String("state") == "absent" {
		plan.removal, err = client.PlanDelete(ctx, []kube.Ref{kube.RefOf(marker)})
	} else {
		plan.apply, err = client.PlanApply(ctx, []*kube.Object{marker}, set)
	}
	return plan, err
}

// changes is empty unless the marker changes, since it is none of the chart's objects.
func (m markerPlan) changes() []*kube.Change {
	if m.apply != nil && kube.AnyChange(m.apply.Changes) {
		return m.apply.Changes
	}
	if kube.AnyChange(m.removal) {
		return m.removal
	}
	return nil
}

func (m markerPlan) before(ctx context.Context) error {
	if m.apply == nil || !kube.AnyChange(m.apply.Changes) {
		return nil
	}
	return m.client.Apply(ctx, m.apply)
}

func (m markerPlan) after(ctx context.Context) error { return m.client.Delete(ctx, m.removal, false) }

// planUninstalls plans the end of each release whose marker a role is about to delete.
func (cs *clusters) planUninstalls(ctx context.Context, prunes []*kube.PrunePlan) (plans []*release.Plan, err error) {
	for _, prune := range prunes {
		for _, change := range prune.Changes {
			which, isMarker := strings.CutPrefix(change.Ref.Name, markerPrefix)
			if !isMarker || change.Ref.Kind != "ConfigMap" || change.Action != kube.Deleted {
				continue
			}
			namespace, name, _ := strings.Cut(which, ".")
			plan, err := cs.release(prune.Client(), namespace, name).PlanUninstall(ctx)
			plans = append(plans, plan)
			if err != nil {
				return nil, err
			}
		}
	}
	return plans, nil
}
