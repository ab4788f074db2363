package kube

import (
	"context"
	"slices"

	"sigs.k8s.io/yaml"
)

func alsoDeleted(o *Object) (refs []Ref, err error) {
	if yaml.UnmarshalStrict([]byte(o.GetAnnotations()[alsoDeleteAnnotation]), &refs) != nil ||
		slices.ContainsFunc(refs, func(ref Ref) bool { return ref.APIVersion == "" || ref.Kind == "" || ref.Name == "" || ref.spared() }) {
		return nil, badDirective(o, alsoDeleteAnnotation,
			"a list of {apiVersion, kind, name} with an optional namespace, and name no Namespace, CRD or volume claim")
	}
	return refs, nil
}

// appliedAnnotation is the value of a live annotation, if it came from a manifest and not from somebody's edit.
func appliedAnnotation(live *Object, name string) string {
	if live == nil || at(managed(live, isOurs), "f:metadata", "f:annotations", "f:"+name) == nil {
		return ""
	}
	return live.GetAnnotations()[name]
}

func deletesMore(change *Change) bool {
	return change.Action == Deleted && appliedAnnotation(change.live, alsoDeleteAnnotation) != ""
}

// planAlsoDeleted finds what an operator has left with the objects that are to be deleted. It spares what a role applied.
func (c *Client) planAlsoDeleted(ctx context.Context, changes []*Change) ([]*Change, error) {
	var refs []Ref
	for _, change := range changes {
		if !deletesMore(change) {
			continue
		}
		listed, err := alsoDeleted(change.live)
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
	more, err := c.PlanDelete(ctx, sortedRefs(refs))
	return slices.DeleteFunc(more, func(change *Change) bool {
		return change.Action != Deleted || change.live.GetLabels()[partOfLabel] != ""
	}), err
}

// deleteWithOperatorObjects deletes an operator's own objects once the operator, which would make them again, is gone.
// The objects that list them go last, so that a run that dies half way still finds the lists. A custom
// resource cannot wait that long, since only its operator clears its finalizer.
func (c *Client) deleteWithOperatorObjects(ctx context.Context, changes []*Change) error {
	var first, last []*Change
	for _, change := range changes {
		if deletesMore(change) && deletionStage(change.Ref) > 0 {
			last = append(last, change)
		} else if change.live != nil && change.live.GetLabels()[partOfLabel] != "" {
			first = append(first, change)
		}
	}
	if err := c.Delete(ctx, first, true); err != nil {
		return err
	}
	// The operator may have made or replaced some since the plan.
	more, err := c.planAlsoDeleted(ctx, slices.Concat(first, last))
	if err != nil {
		return err
	}
	if err := c.Delete(ctx, more, true); err != nil {
		return err
	}
	return c.Delete(ctx, last, true)
}
