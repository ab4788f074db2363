package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/prune"
	"github.com/runner/runner/internal/kube/record"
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
	writes := slices.ContainsFunc(plans, (*prune.Plan).Writes)
	describe := func(result *module.Result) {
		var changes []*kube.Change
		for _, p := range uninstalls {
			changes = append(changes, p.Changes()...)
		}
		for _, p := range plans {
			changes = append(changes, p.Changes...)
		}
		report(c, result, changes)
		result.Orphans = countOrphans(changes)
		if result.Orphans > 0 {
			result.Msg += "\nThe role no longer renders the orphans. " + howToPrune(c)
		}
		if slices.ContainsFunc(plans, func(p *prune.Plan) bool { return p.RecordDiffers }) {
			result.Changed = true
			result.Msg = cmp.Or(result.Msg, "brought the role's record up to date")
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

// howToPrune knows that tags may leave out another task, which applies the same objects.
func howToPrune(c *module.Call) string {
	if c.Prune {
		return "To delete them, leave out --tags and --skip-tags."
	}
	return "To delete them, run with --prune."
}

// finishedKey is a record, by its UID, that a role block has dealt with. Its other hosts may reach the same cluster by other addresses.
type finishedKey struct{ block, record string }

func (cs *clusters) noteFinished(c *module.Call, plans []*prune.Plan) {
	for _, p := range plans {
		cs.finished.Store(finishedKey{c.Role.Block, p.RecordUID}, true)
	}
}

// roleCluster is a cluster of a role, and how the role names it.
type roleCluster struct {
	*apply.Applier
	selection selection
}

// clustersOfRole returns the role's clusters in the order of their first use. One may be there several times, by different ways.
func (cs *clusters) clustersOfRole(ctx context.Context, c *module.Call) (all []roleCluster, err error) {
	cs.mu.Lock()
	call := cs.roleCall(c)
	selections, visits := slices.Clone(call.selections), slices.Clone(call.visits)
	cs.mu.Unlock()
	if len(selections) == 0 {
		return cs.defaultCluster(ctx, c)
	}
	for _, s := range selections {
		reached, err := cs.clustersBy(ctx, c, s, visits)
		if err != nil {
			return nil, err
		}
		for _, cluster := range reached {
			applier, err := cs.forTask(c, s, cluster)
			if err != nil {
				return nil, err
			}
			all = append(all, roleCluster{applier, s})
		}
	}
	return all, nil
}

// clustersBy prefers the clusters that the role's tasks did reach. If the kubeconfig has since
// been pointed at another, the role has applied nothing there, and all of its record would pass for orphans.
func (cs *clusters) clustersBy(ctx context.Context, c *module.Call, s selection, visits []visit) (reached []*client.Cluster, _ error) {
	current, err := cs.follow(ctx, c, s) // this also renews the credentials
	for _, v := range visits {
		if v.selection == s {
			reached = append(reached, v.cluster)
		}
	}
	if len(reached) > 0 {
		return reached, nil
	}
	return []*client.Cluster{current}, err
}

// defaultCluster is for a role none of whose tasks has named one. It need not exist, unless the role is to be removed.
func (cs *clusters) defaultCluster(ctx context.Context, c *module.Call) ([]roleCluster, error) {
	s, err := selectCluster(c)
	if err != nil {
		return nil, err
	}
	cluster, err := cs.connectTo(ctx, c, s)
	if errors.Is(err, client.ErrNoKubeconfig) && !c.Role.Absent {
		return nil, nil
	}
	return []roleCluster{{cluster, s}}, err
}

func (cs *clusters) planPrunes(ctx context.Context, c *module.Call) (plans []*prune.Plan, err error) {
	all, err := cs.clustersOfRole(ctx, c)
	if err != nil {
		return nil, err
	}
	pruning := prune.Pruning{
		Delete: c.Role.Prune, Uninstall: c.Role.Absent,
		Needed: func(ctx context.Context, live *kube.Object) prune.Need { return cs.whyNeeded(ctx, c, live) },
	}
	reached := map[string]bool{}
	for _, cluster := range all {
		if reached[cluster.ID] {
			continue
		}
		reached[cluster.ID] = true
		set, err := cs.roleSet(c, cluster.Applier, cluster.selection)
		if err != nil {
			return nil, err
		}
		plan, err := prune.PlanFor(ctx, cluster.Applier, set.Set, pruning)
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
	return withMembers(ctx, plans, reached)
}

// withMembers puts the plans for member clusters first. Plans are carried out from last to first,
// so a member is cleared once its object, and with it its operator's hold on it, is gone.
func withMembers(ctx context.Context, plans []*prune.Plan, reached map[string]bool) (all []*prune.Plan, _ error) {
	for _, plan := range plans {
		members, err := plan.PlanMembers(ctx, reached)
		if err != nil {
			return nil, err
		}
		all = append(all, members...)
	}
	return append(all, plans...), nil
}

// CountLeftovers reads the record of a role that is switched off. It does not log in to a host only for that.
func (cs *clusters) CountLeftovers(ctx context.Context, c *module.Call) int {
	s, err := selectCluster(c)
	if err != nil || s.host != "" && cs.lastReached(s) == nil {
		return 0
	}
	cluster, err := cs.connectTo(ctx, c, s)
	if err != nil {
		return 0
	}
	_, refs, _ := record.Read(ctx, cluster.Quiet(), record.Key{Name: c.Role.Name, ID: c.Role.ID, Namespace: cluster.RecordNamespace})
	return len(refs)
}
