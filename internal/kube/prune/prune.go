// Package prune finds the objects that a record lists and the run has not applied, and deletes them if asked.
package prune

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/record"
)

// podNetworkRole applied the pod network before there was pruneAnnotation, so its stored objects lack it.
const podNetworkRole = "kubeadm/before-add-ons"

// Pruning says what is to become of the recorded objects that the run has not applied.
type Pruning struct {
	// Delete deletes the orphans. Uninstall deletes all objects, and the record.
	Delete, Uninstall bool
	// Members stands in for the record of a release, which has none.
	Members []kube.Ref
	// Needed, if set, says whether an object must stay although the run has not applied it.
	Needed func(ctx context.Context, live *kube.Object) Need
}

// Need is why an object is no orphan. The zero value says that it is one.
type Need struct {
	// Own marks an object that the set itself still applies, which is not worth a word.
	Own bool
	// Reason says who else needs it.
	Reason string
}

func (p Pruning) need(ctx context.Context, live *kube.Object) Need {
	if p.Needed == nil {
		return Need{}
	}
	return p.Needed(ctx, live)
}

// Plan is what pruning would do and, after Prune, what it did.
type Plan struct {
	Changes []*kube.Change
	// RecordDiffers says that the record itself needs a write.
	RecordDiffers bool
	// RecordUID is the same by whichever address the cluster is reached. It is "" when there is no record.
	RecordUID string

	cluster *apply.Applier
	set     *apply.Set
	pruning Pruning
	leased  bool
	// drop holds the identities that leave the record.
	drop map[string]bool
}

// leftover is all that decides the fate of a recorded object that is still there, and still the set's.
type leftover struct {
	// appliedBySet and appliedByAnyone are about this run.
	appliedBySet, appliedByAnyone bool
	once, spared, deleting        bool
}

// fate returns Unchanged, with no reason, for an object that is no orphan. needed is asked last, since it may cost a request.
func (p Pruning) fate(o leftover, needed func() Need) (action kube.Action, reason string) {
	if !p.Uninstall {
		need := o.need(needed)
		if need.Own {
			return kube.Unchanged, ""
		}
		if need.Reason != "" {
			return kube.Kept, need.Reason
		}
	}
	switch {
	case o.spared:
		return kube.Spared, ""
	case p.Delete || p.Uninstall:
		return kube.Deleted, ""
	case o.deleting:
		return kube.Unchanged, ""
	}
	return kube.Orphaned, ""
}

func (o leftover) need(ask func() Need) Need {
	switch {
	case o.appliedBySet || o.once:
		return Need{Own: true}
	case o.appliedByAnyone:
		return Need{Reason: "another task applies it"}
	}
	return ask()
}

// PlanFor compares the set's record with what the run has applied. It belongs after the set's last apply, in a run that left out none.
func PlanFor(ctx context.Context, c *apply.Applier, set *apply.Set, pruning Pruning) (*Plan, error) {
	plan := &Plan{cluster: c, set: set, pruning: pruning, leased: c.HasLease(), drop: map[string]bool{}}
	members, err := plan.members(ctx)
	if err != nil {
		return nil, err
	}
	extra := slices.DeleteFunc(members, func(ref kube.Ref) bool { return !pruning.Uninstall && set.HasApplied(ref) })
	changes, err := c.PlanDelete(ctx, extra)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if err := plan.decide(ctx, change); err != nil {
			return nil, err
		}
	}
	more, err := planAlsoDeleted(ctx, c, plan.Changes)
	plan.Changes = append(plan.Changes, more...)
	return plan, err
}

// members returns what earlier runs have applied, and notes the state of the record.
func (plan *Plan) members(ctx context.Context) ([]kube.Ref, error) {
	if plan.set.Release {
		return plan.located(ctx, plan.pruning.Members), nil
	}
	stored, recorded, err := record.Read(ctx, plan.cluster.Client, plan.set.Key)
	if err != nil {
		return nil, err
	}
	if stored != nil {
		plan.RecordUID = string(stored.GetUID())
	}
	unrecorded := map[string]bool{}
	for _, ref := range plan.set.Present() {
		unrecorded[ref.Identity()] = true
	}
	for _, ref := range recorded {
		delete(unrecorded, ref.Identity())
	}
	// Entries for objects that are gone anyway do no harm, and are dropped with the next real change.
	plan.RecordDiffers = len(unrecorded) > 0 || plan.pruning.Uninstall && stored != nil
	return recorded, nil
}

// located completes the names from a manifest, where an object of a kind that has no namespaces may stand with one.
func (plan *Plan) located(ctx context.Context, refs []kube.Ref) (all []kube.Ref) {
	for _, ref := range refs {
		_, ref, _ = plan.cluster.Locate(ctx, ref) // planning its deletion meets the same error
		all = append(all, ref)
	}
	return kube.SortedRefs(all)
}

func (plan *Plan) decide(ctx context.Context, change *kube.Change) error {
	c, live := plan.cluster, change.Live
	if owned, err := stillOwns(ctx, c, plan.set, change); err != nil || !owned {
		plan.drop[change.Ref.Identity()] = true
		return err
	}
	o := leftover{
		once:     live.GetAnnotations()[directive.Prune] == "false" || plan.set.Name == podNetworkRole,
		spared:   change.Ref.HoldsData() || live.GetAnnotations()["helm.sh/resource-policy"] == "keep",
		deleting: live.GetDeletionTimestamp() != nil,
	}
	o.appliedBySet, o.appliedByAnyone = c.Run.AppliedBy(live, plan.set)
	change.Action, change.Reason = plan.pruning.fate(o, func() Need { return plan.pruning.need(ctx, live) })
	if change.Action == kube.Unchanged {
		return nil
	}
	plan.drop[change.Ref.Identity()] = change.Action == kube.Deleted
	if o.deleting && change.Action == kube.Deleted {
		change.Action = kube.Unchanged // it is only waited for
	}
	plan.Changes = append(plan.Changes, change)
	return nil
}

// stillOwns needs the label and our field manager on it: controllers copy labels to objects of their own.
func stillOwns(ctx context.Context, c *apply.Applier, set *apply.Set, change *kube.Change) (bool, error) {
	live := change.Live
	if set.Release {
		return live != nil && set.HasMember(live) && live.GetAnnotations()[directive.Shared] != "true", nil
	}
	if !apply.SetByManifest(live, "labels", record.PartOfLabel) {
		return false, nil
	}
	if live.GetAnnotations()[directive.Shared] != "true" {
		return live.GetLabels()[record.PartOfLabel] == set.SetID(), nil
	}
	needed, err := record.HasElsewhere(ctx, c.Client, set.Key, change.Ref)
	return !needed, err
}

// Writes reports whether Prune has anything to do.
func (plan *Plan) Writes() bool { return plan.RecordDiffers || kube.AnyChange(plan.Changes) }

// Cluster returns the cluster that the plan is for.
func (plan *Plan) Cluster() *apply.Applier { return plan.cluster }

// Prune deletes what was planned, and then brings the record up to date.
func (plan *Plan) Prune(ctx context.Context) error {
	c := plan.cluster
	if err := c.TakeLease(ctx); err != nil {
		return err
	}
	if !plan.leased && !c.InCheckMode() {
		if err := plan.planAgain(ctx); err != nil {
			return err
		}
	}
	if err := deleteWithOperatorObjects(ctx, c, plan.Changes); err != nil {
		return err
	}
	if plan.set.Release {
		return nil
	}
	if plan.pruning.Uninstall {
		return c.DeleteNow(ctx, plan.set.Ref(), false)
	}
	return record.Update(ctx, c.Client, plan.set.Key, plan.set.Present(), plan.drop)
}

// planAgain is for a plan from before the lease was won. What the run that held it has applied meanwhile is not pruned.
func (plan *Plan) planAgain(ctx context.Context) error {
	seen := map[types.UID]*kube.Object{}
	for _, change := range plan.Changes {
		seen[change.Live.GetUID()] = change.Live
	}
	pruning := plan.pruning
	pruning.Needed = func(ctx context.Context, live *kube.Object) Need {
		need := plan.pruning.need(ctx, live)
		if need == (Need{}) && !kube.SameUserFields(seen[live.GetUID()], live) {
			need.Reason = "it changed while this run waited for the lease"
		}
		return need
	}
	again, err := PlanFor(ctx, plan.cluster, plan.set, pruning)
	if err == nil {
		plan.Changes, plan.drop = again.Changes, again.drop
	}
	return err
}
