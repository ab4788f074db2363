package prune

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/directive"
)

// appliedAnnotation is the value of a live annotation, if it came from a manifest and not from somebody's edit.
func appliedAnnotation(live *kube.Object, name string) string {
	if !apply.SetByManifest(live, "annotations", name) {
		return ""
	}
	return live.GetAnnotations()[name]
}

func deletesMore(change *kube.Change) bool {
	return change.Action == kube.Deleted && appliedAnnotation(change.Live, directive.AlsoDelete) != ""
}

// planAlsoDeleted finds what an operator has left with the objects that are to be deleted. It spares what a role or release applied.
func planAlsoDeleted(ctx context.Context, c *apply.Applier, changes []*kube.Change) ([]*kube.Change, error) {
	var refs []kube.Ref
	for _, change := range changes {
		if !deletesMore(change) {
			continue
		}
		listed, err := directive.AlsoDeleted(change.Live)
		if err != nil {
			return nil, err
		}
		for _, ref := range listed {
			if ref.Namespace == "" {
				ref.Namespace = change.Ref.Namespace
			}
			refs = append(refs, ref)
		}
	}
	more, err := c.PlanDelete(ctx, kube.SortedRefs(refs))
	return slices.DeleteFunc(more, func(change *kube.Change) bool {
		return change.Action != kube.Deleted || apply.HasOwner(change.Live)
	}), err
}

// deleteWithOperatorObjects deletes an operator's own objects once the operator, which would make them again, is gone.
// The objects that list them go last, so that a run that dies half way still finds the lists. A custom
// resource cannot wait that long, since only its operator clears its finalizer.
func deleteWithOperatorObjects(ctx context.Context, c *apply.Applier, changes []*kube.Change) error {
	var first, last []*kube.Change
	for _, change := range changes {
		if deletesMore(change) && !change.Ref.IsCustom() {
			last = append(last, change)
		} else if change.Live != nil && apply.HasOwner(change.Live) {
			first = append(first, change)
		}
	}
	if err := c.Delete(ctx, first, true); err != nil {
		return err
	}
	// The operator may have made or replaced some since the plan.
	more, err := planAlsoDeleted(ctx, c, slices.Concat(first, last))
	if err != nil {
		return err
	}
	if err := c.Delete(ctx, more, true); err != nil {
		return err
	}
	return c.Delete(ctx, last, true)
}
