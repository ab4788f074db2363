package apply

import (
	"context"
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/wait"
)

// deletionStage takes custom resources first, while their operator and webhook still run.
func deletionStage(ref kube.Ref) int {
	switch {
	case ref.IsCustom():
		return 0
	case stage(ref) == webhookStage:
		return 1
	case stage(ref) == workloadStage && !strings.HasSuffix(ref.Kind, "Binding"):
		return 2
	}
	return 3
}

// Delete carries out planned deletions. With waits, each stage is gone, finalizers and all, before the next starts.
func (c *Applier) Delete(ctx context.Context, changes []*kube.Change, waits bool) error {
	if kube.AnyChange(changes) {
		if err := c.TakeLease(ctx); err != nil {
			return err
		}
	}
	stageOf := func(change *kube.Change) int { return deletionStage(change.Ref) }
	return inStages(changes, stageOf, func(change *kube.Change) error {
		awaited := waits && change.Action == kube.Unchanged && change.Live != nil // it is on its way out already
		switch {
		case change.Action == kube.Deleted, awaited && c.InCheckMode():
			return c.remove(ctx, change, waits)
		case awaited:
			return wait.For(ctx, c.Client, change.Ref, wait.Goal{Absent: true})
		}
		return nil
	})
}

// DeleteNow plans and carries out the deletion of one object.
func (c *Applier) DeleteNow(ctx context.Context, ref kube.Ref, waits bool) error {
	changes, err := c.PlanDelete(ctx, []kube.Ref{ref})
	if err != nil {
		return err
	}
	return c.Delete(ctx, changes, waits)
}

func (c *Applier) remove(ctx context.Context, change *kube.Change, waits bool) error {
	defer c.History(change.Ref).NoteWrite()
	if c.InCheckMode() {
		c.PredictDeletion(change, waits)
		return nil
	}
	if err := c.CheckLease(); err != nil {
		return err
	}
	api, _, err := c.Locate(ctx, change.Ref)
	if err != nil {
		return client.IgnoreMissing(err)
	}
	_, err = client.Retry(ctx, c.Client, change.Ref, func(ctx context.Context) (any, error) {
		err := api.Delete(ctx, change.Ref.Name, metav1.DeleteOptions{
			PropagationPolicy: new(metav1.DeletePropagationBackground),
			Preconditions:     metav1.NewUIDPreconditions(string(change.Live.GetUID())),
		})
		if client.IsOtherUID(err) {
			return nil, errors.New("it was made anew by someone else in the meantime")
		}
		return nil, err
	})
	err = client.IgnoreMissing(err)
	if err != nil || !waits {
		return err
	}
	return wait.For(ctx, c.Client, change.Ref, wait.Goal{Absent: true})
}

// PlanDelete works out which of refs are there to delete.
func (c *Applier) PlanDelete(ctx context.Context, refs []kube.Ref) ([]*kube.Change, error) {
	changes := make([]*kube.Change, len(refs))
	return changes, client.InParallel(refs, func(i int, ref kube.Ref) error {
		_, ref, err := c.Locate(ctx, ref)
		changes[i] = &kube.Change{Ref: ref, Action: kube.Unchanged}
		if err != nil {
			return client.IgnoreMissing(err)
		}
		changes[i].Live, err = c.Get(ctx, ref)
		if changes[i].Live != nil && changes[i].Live.GetDeletionTimestamp() == nil {
			changes[i].Action = kube.Deleted
		}
		return err
	})
}
