package kube

import (
	"context"
	"slices"
)

// Leftovers is what a role's record holds beyond what the role renders now.
type Leftovers struct {
	Changes []*Change
	// RecordDiffers says that the record itself needs a write.
	RecordDiffers bool

	keep   []Ref
	remove bool
}

// PlanLeftovers finds the orphans. With prune they are to be deleted; with uninstall, all objects and the record are.
func (c *Client) PlanLeftovers(ctx context.Context, in *Install, prune, uninstall bool) (*Leftovers, error) {
	recorded, err := c.readRecord(ctx, in)
	if err != nil {
		return nil, err
	}
	left := &Leftovers{remove: uninstall}
	if !uninstall {
		left.keep = in.wanted()
	}
	extra := slices.DeleteFunc(slices.Clone(recorded), func(ref Ref) bool {
		return slices.ContainsFunc(left.keep, func(kept Ref) bool { return kept.Identity() == ref.Identity() })
	})
	changes, err := c.PlanDelete(ctx, extra)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		ours, err := c.stillOurs(ctx, in, change)
		switch {
		case err != nil:
			return nil, err
		case !ours:
			continue
		case !uninstall && in.appliedOnce(change.live):
			left.keep = append(left.keep, change.Ref)
			continue
		case change.Ref.spared():
			change.Action = Spared
		case change.Action == Deleted && !prune && !uninstall:
			change.Action = Orphaned
		}
		left.Changes = append(left.Changes, change)
		if !uninstall && !prune || !uninstall && change.Action == Spared {
			left.keep = append(left.keep, change.Ref)
		}
	}
	more, err := c.planAlsoDeleted(ctx, left.Changes)
	if err != nil {
		return nil, err
	}
	left.Changes = append(left.Changes, more...)
	// Entries for objects that are gone anyway do no harm, and are dropped with the next real change.
	left.RecordDiffers = uninstall && recorded != nil ||
		!in.rehearsed.Load() && slices.ContainsFunc(left.keep, func(ref Ref) bool { return !slices.Contains(recorded, ref) })
	return left, nil
}

// pruneAnnotation is "false" on an object that is applied once. It is never an orphan, and goes only with its role.
const pruneAnnotation = "runner.io/prune"

// podNetworkRole applied the pod network before there was pruneAnnotation, so its stored objects lack it.
const podNetworkRole = "kubeadm/before-add-ons"

func (in *Install) appliedOnce(live *Object) bool {
	return live.GetAnnotations()[pruneAnnotation] == "false" || in.Role == podNetworkRole
}

// stillOurs needs the label and our field manager on it: controllers copy labels to objects of their own.
func (c *Client) stillOurs(ctx context.Context, in *Install, change *Change) (bool, error) {
	live := change.live
	if live == nil || at(managed(live, isOurs), "f:metadata", "f:labels", "f:"+partOfLabel) == nil {
		return false, nil
	}
	if live.GetAnnotations()[sharedAnnotation] != "true" {
		return live.GetLabels()[partOfLabel] == in.setID(), nil
	}
	needed, err := c.recordedElsewhere(ctx, in, change.Ref)
	return !needed, err
}

// ClearLeftovers deletes what was planned, and then brings the record up to date.
func (c *Client) ClearLeftovers(ctx context.Context, in *Install, left *Leftovers) error {
	if err := c.deleteWithOperatorObjects(ctx, left.Changes); err != nil {
		return err
	}
	if left.remove {
		return c.deleteRecord(ctx, in)
	}
	return c.updateRecord(ctx, in, func([]Ref) []Ref { return left.keep })
}
