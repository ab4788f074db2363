package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/module"
)

// FinishRole reports the orphans on each cluster that the role reaches, and deletes them if asked.
func (cs *clusters) FinishRole(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	plans, err := cs.planPrunes(ctx, c)
	if err != nil {
		return plan, err
	}
	uninstalls, err := cs.planUninstalls(ctx, plans)
	if err != nil {
		return plan, err
	}
	writes := slices.ContainsFunc(plans, (*kube.PrunePlan).Writes)
	describe := func(result *module.Result) {
		var changes []*kube.Change
		for _, p := range uninstalls {
			changes = append(changes, p.Changes()...)
		}
		for _, p := range plans {
			changes = append(changes, p.Changes...)
		}
		report(c, result, changes)
		result.Orphans = len(slices.DeleteFunc(changes, func(change *kube.Change) bool { return change.Action != kube.Orphaned }))
		if result.Orphans > 0 {
			result.Msg += "\nThe role no longer renders the orphans. To delete them, run with --prune."
		}
		if slices.ContainsFunc(plans, func(p *kube.PrunePlan) bool { return p.RecordDiffers }) {
			result.Changed, result.Msg = true, cmp.Or(result.Msg, "brought the role's record up to date")
		}
		result.Show = result.Msg != ""
	}
	describe(&plan.Result)
	if !writes {
		cs.noteFinished(c, plans)
		return plan, nil
	}
	return acting(ctx, c, plan, func(ctx context.Context, result *module.Result) (err error) {
		for i := 0; i < len(uninstalls) && err == nil; i++ {
			err = uninstalls[i].Apply(ctx)
		}
		// A cluster that the role came to later may depend on an earlier one, as a member does on its control cluster.
		for _, p := range slices.Backward(plans) {
			if err == nil && p.Writes() {
				err = p.Prune(ctx)
			}
		}
		describe(result)
		cs.noteFinished(c, plans)
		return err
	})
}

// finishedKey is a record, by its UID, that a role block has dealt with. Its other hosts may reach the same cluster by other addresses.
type finishedKey struct{ block, record string }

func (cs *clusters) noteFinished(c *module.Call, plans []*kube.PrunePlan) {
	for _, p := range plans {
		cs.finished.Store(finishedKey{c.Role.Block, p.RecordUID}, true)
	}
}

func (cs *clusters) planPrunes(ctx context.Context, c *module.Call) (plans []*kube.PrunePlan, err error) {
	cs.mu.Lock()
	selections := slices.Clone(cs.roleCall(c).selections)
	cs.mu.Unlock()
	guessed := len(selections) == 0
	if guessed {
		s, err := selectCluster(c)
		selections = append(selections, s)
		if err != nil {
			return nil, err
		}
	}
	pruning := kube.Pruning{
		Delete: c.Role.Prune, Uninstall: c.Role.Absent,
		Needed: func(ctx context.Context, live *kube.Object) string { return cs.whyNeeded(ctx, c, live) },
	}
	reached := map[string]bool{}
	for _, s := range selections {
		client, err := cs.connectTo(ctx, c, s)
		if guessed && !c.Role.Absent && errors.Is(err, kube.ErrNoKubeconfig) || err == nil && reached[client.ID] {
			continue
		}
		if err != nil {
			return nil, err
		}
		reached[client.ID] = true
		set, err := cs.roleSet(c, client, s)
		if err != nil {
			return nil, err
		}
		plan, err := client.PlanPrune(ctx, set.ApplySet, pruning)
		if err != nil {
			return nil, err
		}
		if _, finished := cs.finished.Load(finishedKey{c.Role.Block, plan.RecordUID}); !finished || plan.RecordDiffers {
			plans = append(plans, plan)
		}
	}
	if !c.Role.Absent && !c.Role.Prune {
		return plans, nil
	}
	// Plans are carried out from last to first, so a member is cleared once its object, and so its operator's hold on it, is gone.
	var members []*kube.PrunePlan
	for _, plan := range plans {
		more, err := plan.PlanMembers(ctx, reached)
		members = append(members, more...)
		if err != nil {
			return nil, err
		}
	}
	return append(members, plans...), nil
}
