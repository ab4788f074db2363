package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// stage orders writes. What pods need comes before them, and what can block other writes comes last.
func stage(ref Ref) int {
	switch {
	case ref.isCore("Namespace") || ref.isCRD():
		return 0
	case strings.HasSuffix(ref.Kind, "WebhookConfiguration") || ref.Kind == "APIService":
		return 3
	case slices.Contains([]string{"ServiceAccount", "ConfigMap", "Secret", "Role", "ClusterRole", "PriorityClass"}, ref.Kind):
		return 1
	}
	return 2
}

func inStages(changes []*Change, stageOf func(Ref) int, work func(*Change) error) error {
	for number := range 4 {
		due := slices.DeleteFunc(slices.Clone(changes), func(change *Change) bool { return stageOf(change.Ref) != number })
		if err := each(due, func(_ int, change *Change) error { return work(change) }); err != nil {
			return err
		}
	}
	return nil
}

// Apply carries out planned changes. Afterwards each says what really happened, also when there is an error.
func (c *Client) Apply(ctx context.Context, changes []*Change) error {
	planned := map[*Change]Action{}
	for _, change := range changes {
		planned[change], change.Action = change.Action, Unchanged
	}
	return inStages(changes, stage, func(change *Change) error {
		if action := planned[change]; action.Changes() {
			if err := c.write(ctx, change, action); err != nil {
				return err
			}
		}
		if change.Ref.isCRD() && !isEstablished(change.after) {
			quiet := *c
			quiet.Progress = func(string) {} // it takes milliseconds
			return quiet.Wait(ctx, change.Ref, Goal{Condition: "Established"})
		}
		return nil
	})
}

func isEstablished(crd *Object) bool {
	done, _, _ := Goal{Condition: "Established"}.reached(crd)
	return done
}

func (c *Client) write(ctx context.Context, change *Change, action Action) error {
	if err := c.lease.check(); err != nil {
		return err
	}
	if action == Replaced {
		if err := c.clearForReplacement(ctx, change); err != nil {
			return err
		}
		change.Action = Deleted
	} else if change.adopt {
		if err := c.adopt(ctx, change); err != nil {
			return err
		}
	}
	start := time.Now()
	after, err := retry(ctx, c, change.Ref, func(ctx context.Context) (*Object, error) {
		if err := c.refreshKept(ctx, change); err != nil {
			return nil, err
		}
		after, err := change.send(ctx, nil)
		// One API server of several may learn of a new CRD a moment after it is established.
		if apierrors.IsNotFound(err) && strings.Contains(err.Error(), "could not find the requested resource") &&
			time.Since(start) < 10*time.Second {
			return nil, apierrors.NewServiceUnavailable(err.Error())
		}
		return after, err
	})
	if err != nil {
		return err
	}
	change.after = after
	if action != Configured || change.adopt || !sameEssence(after, change.live) {
		change.Action = action
	}
	return nil
}

// refreshKept reads kept fields again, and makes the write depend on them, since their controller may just have moved them.
func (c *Client) refreshKept(ctx context.Context, change *Change) error {
	if !keepsLive(change.desired) {
		return nil
	}
	live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
	if err != nil {
		return ignoreMissing(err)
	}
	change.desired.SetResourceVersion(live.GetResourceVersion())
	return keepLive(change.desired, live.Object)
}

// clearForReplacement deletes an object, but only once the server has found nothing wrong with its successor.
func (c *Client) clearForReplacement(ctx context.Context, change *Change) error {
	_, err := change.api.Create(ctx, change.desired, metav1.CreateOptions{
		DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict,
	})
	if apierrors.IsInvalid(err) && !strings.Contains(err.Error(), "already allocated") || apierrors.IsBadRequest(err) ||
		apierrors.IsForbidden(err) {
		return fmt.Errorf("%s was not replaced: %w", change.Ref, err)
	}
	return c.remove(ctx, change, true)
}
