package kube

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// Action is what happens to an object.
type Action string

// The actions. All but Unchanged, Orphaned and Spared are changes.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Replaced   Action = "replaced"
	Deleted    Action = "deleted"
	Unchanged  Action = "unchanged"
	Orphaned   Action = "orphaned"
	Spared     Action = "spared"
)

// Changes reports whether the cluster differs afterwards.
func (a Action) Changes() bool { return a != Unchanged && a != Orphaned && a != Spared }

// Change is one object's difference. The result, the diff and the write all come from it.
type Change struct {
	Ref    Ref
	Action Action

	api      dynamic.ResourceInterface
	manifest *Object
	desired  *Object
	// live is the object before, and after the object as it will be, or has become.
	live, after *Object
	// adopt takes over the fields of the tool that installed the object, so that its stale ones go.
	adopt bool
	// foreign objects are left to their owner and not recorded.
	foreign bool
}

// PlanApply works out what applying objects would do. It writes nothing. install is nil outside a role.
func (c *Client) PlanApply(ctx context.Context, objects []*Object, install *Install) ([]*Change, error) {
	for _, o := range objects {
		if RefOf(o).isCRD() {
			c.kinds.learn(o)
		}
	}
	changes := make([]*Change, len(objects))
	err := each(objects, func(i int, o *Object) (err error) {
		changes[i] = install.takePlanned(o)
		if changes[i] == nil {
			changes[i], err = c.planOne(ctx, o, install)
		}
		return err
	})
	seen := map[string]bool{}
	for _, change := range changes {
		if change != nil && seen[change.Ref.Identity()] {
			err = errors.Join(err, fmt.Errorf("%s is in the manifest twice", change.Ref))
		} else if change != nil {
			seen[change.Ref.Identity()] = true
		}
	}
	if err == nil {
		fireTriggers(changes)
	}
	return changes, err
}

func (c *Client) planOne(ctx context.Context, manifest *Object, install *Install) (*Change, error) {
	api, ref, err := c.locate(ctx, RefOf(manifest))
	if err != nil {
		return nil, err
	}
	change := &Change{Ref: ref, Action: Unchanged, api: api, manifest: manifest}
	if change.desired, err = normalize(manifest, ref); err != nil {
		return nil, err
	}
	if change.live, err = c.Get(ctx, ref); err != nil {
		return nil, err
	}
	change.after = change.live
	if err := install.claim(change); err != nil || change.foreign && change.desired == nil {
		return change, err
	}
	if err := followLive(change.desired, change.live); err != nil {
		return nil, err
	}
	switch {
	case change.live == nil:
		change.Action, change.after = Created, change.desired
	case change.live.GetDeletionTimestamp() != nil:
		return nil, fmt.Errorf("%s is being deleted. Wait until it is gone, or look at its finalizers", ref)
	case change.adopt || !isSettled(change.desired, change.live):
		err = c.askServer(ctx, change, install)
	}
	return change, err
}

// askServer settles, with a dry run, what the live object alone could not.
func (c *Client) askServer(ctx context.Context, change *Change, install *Install) error {
	after, err := c.dryRun(ctx, change)
	change.Action, change.after = Configured, after
	switch {
	case err == nil && after == nil, apierrors.IsForbidden(err) && strings.Contains(err.Error(), "cannot patch"),
		apierrors.IsInvalid(err) && change.adopt && !isImmutable(err):
		// No answer is to be had: a webhook is down, a check has read-only rights, or stale fields that adoption will remove
		// are in the way.
		change.after = overlay(change.live, change.desired)
	case isImmutable(err):
		change.Action, change.after = Replaced, change.desired
		return install.allowReplace(change.Ref, err)
	case err != nil:
		return err
	case !change.adopt && sameEssence(after, change.live):
		change.Action, change.after = Unchanged, change.live
	}
	return nil
}

func isImmutable(err error) bool {
	if !apierrors.IsInvalid(err) {
		return false
	}
	text := err.Error()
	return strings.Contains(text, "immutable") || strings.Contains(text, "cannot change roleRef") ||
		strings.Contains(text, "may not change") || strings.Contains(text, "updates to statefulset spec")
}

// dryRun returns nil, and no error, when a webhook that is down keeps the server from saying.
func (c *Client) dryRun(ctx context.Context, change *Change) (*Object, error) {
	return retry(ctx, c, change.Ref, func(ctx context.Context) (*Object, error) {
		after, err := change.send(ctx, []string{metav1.DryRunAll})
		if err != nil && (isWebhookDown(err) || strings.Contains(err.Error(), "does not support dry run")) {
			return nil, nil
		}
		return after, err
	})
}

func (change *Change) send(ctx context.Context, dryRun []string) (*Object, error) {
	o := change.desired.DeepCopy()
	if ref := change.Ref; !ref.isCore("ConfigMap") && !ref.isCore("Secret") && !ref.isCore("Namespace") {
		_ = unstructured.SetNestedField(o.Object, shapeOf(o), "metadata", "annotations", shapeAnnotation)
	}
	body, err := applyBody(o)
	if err != nil {
		return nil, err
	}
	return change.api.Patch(ctx, o.GetName(), types.ApplyPatchType, body,
		metav1.PatchOptions{FieldManager: fieldManager, Force: new(true), FieldValidation: metav1.FieldValidationStrict, DryRun: dryRun})
}

// overlay is a rough apply, for a diff when the server cannot give the exact one.
func overlay(live, desired *Object) *Object {
	var merge func(into, from map[string]any)
	merge = func(into, from map[string]any) {
		for key, inner := range from {
			if mapAt(inner) != nil && mapAt(into, key) != nil {
				merge(mapAt(into, key), mapAt(inner))
			} else {
				into[key] = inner
			}
		}
	}
	result := live.DeepCopy()
	merge(result.Object, desired.DeepCopy().Object)
	return result
}

// Rehearse stands in for Apply in a check. It has the server validate the new objects that it can:
// a dry run does not see a Namespace or CRD that the same check would have made.
func (c *Client) Rehearse(ctx context.Context, changes []*Change, install *Install) error {
	for _, change := range changes {
		if install != nil && change.Action.Changes() {
			install.rehearsed.Store(true)
		}
		if change.Action.Changes() && change.Ref.isCore("Namespace") {
			c.pretended.Store(change.Ref.Name, true)
		} else if change.Action.Changes() && change.Ref.isCRD() {
			c.pretended.Store(textAt(change.desired.Object, "spec", "names", "kind")+"."+textAt(change.desired.Object,
				"spec", "group"), true)
		}
	}
	return each(changes, func(_ int, change *Change) error {
		_, newNamespace := c.pretended.Load(change.Ref.Namespace)
		_, newKind := c.pretended.Load(change.Ref.groupKind().String())
		if change.Action != Created || newNamespace || newKind {
			return nil
		}
		_, err := c.dryRun(ctx, change)
		if apierrors.IsNotFound(err) {
			return fmt.Errorf("%w: %w", fs.ErrNotExist, err)
		} else if apierrors.IsForbidden(err) {
			return nil // a check may well run with read-only rights
		}
		return err
	})
}
