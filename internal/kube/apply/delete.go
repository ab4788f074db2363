package kube

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// deletionStage takes custom resources first, while their operator and webhook still run.
func deletionStage(ref Ref) int {
	group := ref.groupKind().Group
	switch {
	case strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io"):
		return 0
	case stage(ref) == 3:
		return 1
	case stage(ref) == 2 && !strings.HasSuffix(ref.Kind, "Binding"):
		return 2
	}
	return 3
}

// Delete carries out planned deletions. With wait, each stage is gone, finalizers and all, before the next starts.
func (c *Client) Delete(ctx context.Context, changes []*Change, wait bool) error {
	if AnyChange(changes) {
		if err := c.lock(ctx); err != nil {
			return err
		}
	}
	return inStages(changes, deletionStage, func(change *Change) error {
		if change.Action == Deleted || wait && change.Action == Unchanged && change.live != nil && c.Predictions != nil {
			return c.remove(ctx, change, wait)
		}
		if wait && change.Action == Unchanged && change.live != nil {
			return c.Wait(ctx, change.Ref, Goal{Absent: true})
		}
		return nil
	})
}

func (c *Client) remove(ctx context.Context, change *Change, wait bool) error {
	defer c.history(change.Ref).noteWrite()
	if c.Predictions != nil {
		c.predictDeletion(change, wait)
		return nil
	}
	if err := c.lease.check(); err != nil {
		return err
	}
	_, err := retry(ctx, c, change.Ref, func(ctx context.Context) (any, error) {
		err := change.api.Delete(ctx, change.Ref.Name, metav1.DeleteOptions{
			PropagationPolicy: new(metav1.DeletePropagationBackground),
			Preconditions:     metav1.NewUIDPreconditions(string(change.live.GetUID())),
		})
		if apierrors.IsConflict(err) && strings.Contains(err.Error(), "UID") {
			return nil, errors.New("it was made anew by someone else in the meantime")
		}
		return nil, err
	})
	err = ignoreMissing(err)
	if err != nil || !wait {
		return err
	}
	return c.Wait(ctx, change.Ref, Goal{Absent: true})
}

// PlanDelete works out which of refs are there to delete.
func (c *Client) PlanDelete(ctx context.Context, refs []Ref) ([]*Change, error) {
	changes := make([]*Change, len(refs))
	return changes, each(refs, func(i int, ref Ref) error {
		api, ref, err := c.locate(ctx, ref)
		changes[i] = &Change{Ref: ref, Action: Unchanged, api: api}
		if err != nil {
			return ignoreMissing(err)
		}
		changes[i].live, err = c.Get(ctx, ref)
		if changes[i].live != nil && changes[i].live.GetDeletionTimestamp() == nil {
			changes[i].Action = Deleted
		}
		return err
	})
}
