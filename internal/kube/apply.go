package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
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
		if apierrors.IsNotFound(err) && strings.Contains(err.Error(), "could not find the requested resource") && time.Since(start) < 10*time.Second {
			return nil, apierrors.NewServiceUnavailable(err.Error())
		}
		return after, err
	})
	if err != nil {
		return err
	}
	if change.after = after; action != Configured || change.adopt || !sameEssence(after, change.live) {
		change.Action = action
	}
	return nil
}

// refreshKept reads kept fields again, and makes the write depend on them, since their controller may just have moved them.
func (c *Client) refreshKept(ctx context.Context, change *Change) error {
	if change.desired.GetAnnotations()[keepAnnotation] == "" {
		return nil
	}
	live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
	if err != nil {
		return ignoreMissing(err)
	}
	change.desired.SetResourceVersion(live.GetResourceVersion())
	return followLive(change.desired, live)
}

// clearForReplacement deletes an object, but only once the server has found nothing wrong with its successor.
func (c *Client) clearForReplacement(ctx context.Context, change *Change) error {
	_, err := change.api.Create(ctx, change.desired, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}, FieldValidation: metav1.FieldValidationStrict})
	if apierrors.IsInvalid(err) && !strings.Contains(err.Error(), "already allocated") || apierrors.IsBadRequest(err) || apierrors.IsForbidden(err) {
		return fmt.Errorf("%s was not replaced: %w", change.Ref, err)
	}
	return c.remove(ctx, change, true)
}

func isInstaller(entry metav1.ManagedFieldsEntry) bool {
	return entry.Subresource == "" && slices.Contains(
		[]string{"kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "helm", "before-first-apply"}, entry.Manager)
}

// adopt gives us the fields that kubectl or Helm set, so that the apply that follows removes those that we do not.
func (c *Client) adopt(ctx context.Context, change *Change) error {
	_, err := retry(ctx, c, change.Ref, func(ctx context.Context) (*Object, error) {
		live, err := change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
		if err != nil {
			return nil, err
		}
		taken := func(entry metav1.ManagedFieldsEntry) bool { return isOurs(entry) || isInstaller(entry) }
		entries := []any{map[string]any{
			"manager": fieldManager, "operation": "Apply", "apiVersion": change.Ref.APIVersion, "fieldsType": "FieldsV1", "fieldsV1": managed(live, taken),
		}}
		for _, entry := range slices.DeleteFunc(live.GetManagedFields(), taken) {
			entries = append(entries, entry)
		}
		patch, err := json.Marshal(map[string]any{"metadata": map[string]any{"managedFields": entries, "resourceVersion": live.GetResourceVersion()}})
		if err != nil {
			return nil, err
		}
		return change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: fieldManager})
	})
	return err
}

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
	return inStages(changes, deletionStage, func(change *Change) error {
		if change.Action == Deleted {
			return c.remove(ctx, change, wait)
		} else if wait && change.Action == Unchanged && change.live != nil {
			return c.Wait(ctx, change.Ref, Goal{Absent: true})
		}
		return nil
	})
}

func (c *Client) remove(ctx context.Context, change *Change, wait bool) error {
	if err := c.lease.check(); err != nil {
		return err
	}
	_, err := retry(ctx, c, change.Ref, func(ctx context.Context) (any, error) {
		err := change.api.Delete(ctx, change.Ref.Name, metav1.DeleteOptions{
			PropagationPolicy: new(metav1.DeletePropagationBackground), Preconditions: metav1.NewUIDPreconditions(string(change.live.GetUID())),
		})
		if apierrors.IsConflict(err) && strings.Contains(err.Error(), "UID") {
			return nil, errors.New("it was made anew by someone else in the meantime")
		}
		return nil, err
	})
	if err = ignoreMissing(err); err != nil || !wait {
		return err
	}
	return c.Wait(ctx, change.Ref, Goal{Absent: true})
}
