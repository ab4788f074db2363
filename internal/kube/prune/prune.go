package kube

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
)

// pruneAnnotation is "false" on an object that is applied once. It is never an orphan, and goes only with its role.
const pruneAnnotation = "runner.io/prune"

// podNetworkRole applied the pod network before there was pruneAnnotation, so its stored objects lack it.
const podNetworkRole = "kubeadm/before-add-ons"

// AppliedOnce returns a copy of o that never becomes an orphan.
func AppliedOnce(o *Object) *Object {
	o = o.DeepCopy()
	_ = unstructured.SetNestedField(o.Object, "false", "metadata", "annotations", pruneAnnotation)
	return o
}

// Pruning says what is to become of the recorded objects that the run has not applied.
type Pruning struct {
	// Delete deletes the orphans. Uninstall deletes all objects, and the record.
	Delete, Uninstall bool
	// Needed, if set, says why an object must stay although the run has not applied it, or returns "".
	Needed func(ctx context.Context, live *Object) string
}

// StillApplied is the answer of Needed for an object that is the set's own, and so not worth a word.
const StillApplied = "it is still applied"

// PrunePlan is what pruning would do and, after Prune, what it did.
type PrunePlan struct {
	Changes []*Change
	// RecordDiffers says that the record itself needs a write.
	RecordDiffers bool
	// RecordUID is the same by whichever address the cluster is reached. It is "" when there is no record.
	RecordUID string

	client  *Client
	set     *ApplySet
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
func (p Pruning) fate(o leftover, needed func() string) (action Action, reason string) {
	if !p.Uninstall {
		if o.appliedBySet || o.once {
			return Unchanged, ""
		}
		if o.appliedByAnyone {
			return Kept, "another task applies it"
		}
		if reason := needed(); reason == StillApplied {
			return Unchanged, ""
		} else if reason != "" {
			return Kept, reason
		}
	}
	switch {
	case o.spared:
		return Spared, ""
	case p.Delete || p.Uninstall:
		return Deleted, ""
	case o.deleting:
		return Unchanged, ""
	}
	return Orphaned, ""
}

// PlanPrune compares the set's record with what the run has applied. It belongs after the set's last apply, in a run that left out none.
func (c *Client) PlanPrune(ctx context.Context, set *ApplySet, pruning Pruning) (*PrunePlan, error) {
	plan := &PrunePlan{client: c, set: set, pruning: pruning, leased: c.lease.held.Load(), drop: map[string]bool{}}
	record, recorded, err := c.readRecord(ctx, set)
	if err != nil {
		return nil, err
	}
	if record != nil {
		plan.RecordUID = string(record.GetUID())
	}
	unrecorded := map[string]bool{}
	for _, ref := range set.members(false) {
		unrecorded[ref.Identity()] = true
	}
	extra := slices.DeleteFunc(recorded, func(ref Ref) bool {
		delete(unrecorded, ref.Identity())
		return !pruning.Uninstall && set.hasApplied(ref)
	})
	// Entries for objects that are gone anyway do no harm, and are dropped with the next real change.
	plan.RecordDiffers = len(unrecorded) > 0 || pruning.Uninstall && record != nil
	changes, err := c.PlanDelete(ctx, extra)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if err := plan.decide(ctx, change); err != nil {
			return nil, err
		}
	}
	more, err := c.planAlsoDeleted(ctx, plan.Changes)
	plan.Changes = append(plan.Changes, more...)
	return plan, err
}

func (plan *PrunePlan) decide(ctx context.Context, change *Change) error {
	c, live := plan.client, change.live
	if owned, err := c.stillOwns(ctx, plan.set, change); err != nil || !owned {
		plan.drop[change.Ref.Identity()] = true
		return err
	}
	o := leftover{
		once:   live.GetAnnotations()[pruneAnnotation] == "false" || plan.set.Name == podNetworkRole,
		spared: change.Ref.spared() || live.GetAnnotations()["helm.sh/resource-policy"] == "keep", deleting: live.GetDeletionTimestamp() != nil,
	}
	o.appliedBySet, o.appliedByAnyone = c.session.appliedBy(live, plan.set)
	change.Action, change.Reason = plan.pruning.fate(o, func() string {
		if plan.pruning.Needed == nil {
			return ""
		}
		return plan.pruning.Needed(ctx, live)
	})
	if change.Action == Unchanged {
		return nil
	}
	plan.drop[change.Ref.Identity()] = change.Action == Deleted
	if o.deleting && change.Action == Deleted {
		change.Action = Unchanged // it is only waited for
	}
	plan.Changes = append(plan.Changes, change)
	return nil
}

// stillOwns needs the label and our field manager on it: controllers copy labels to objects of their own.
func (c *Client) stillOwns(ctx context.Context, set *ApplySet, change *Change) (bool, error) {
	live := change.live
	if live == nil || at(managed(live, isOurs), "f:metadata", "f:labels", "f:"+partOfLabel) == nil {
		return false, nil
	}
	if live.GetAnnotations()[sharedAnnotation] != "true" {
		return live.GetLabels()[partOfLabel] == set.setID(), nil
	}
	needed, err := c.recordedElsewhere(ctx, set, change.Ref)
	return !needed, err
}

// Writes reports whether Prune has anything to do.
func (plan *PrunePlan) Writes() bool { return plan.RecordDiffers || AnyChange(plan.Changes) }

// Prune deletes what was planned, and then brings the record up to date.
func (plan *PrunePlan) Prune(ctx context.Context) error {
	c := plan.client
	if err := c.lock(ctx); err != nil {
		return err
	}
	if !plan.leased && c.Predictions == nil {
		if err := plan.planAgain(ctx); err != nil {
			return err
		}
	}
	if err := c.deleteWithOperatorObjects(ctx, plan.Changes); err != nil {
		return err
	}
	if plan.pruning.Uninstall {
		return c.deleteRecord(ctx, plan.set)
	}
	return c.updateRecord(ctx, plan.set, plan.set.members(false), plan.drop)
}

// planAgain is for a plan from before the lease was won. What the run that held it has applied meanwhile is not pruned.
func (plan *PrunePlan) planAgain(ctx context.Context) error {
	seen := map[types.UID]*Object{}
	for _, change := range plan.Changes {
		seen[change.live.GetUID()] = change.live
	}
	pruning := plan.pruning
	pruning.Needed = func(ctx context.Context, live *Object) string {
		if plan.pruning.Needed != nil {
			if reason := plan.pruning.Needed(ctx, live); reason != "" {
				return reason
			}
		}
		if !sameUserFields(seen[live.GetUID()], live) {
			return "it changed while this run waited for the lease"
		}
		return ""
	}
	again, err := plan.client.PlanPrune(ctx, plan.set, pruning)
	if err == nil {
		plan.Changes, plan.drop = again.Changes, again.drop
	}
	return err
}
