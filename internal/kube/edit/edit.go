package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"
)

// Method is how an Edit changes an object that exists.
type Method int

// The methods.
const (
	// MergeIn sets the given fields, removes those that are null, and leaves the rest.
	MergeIn Method = iota
	// MergeWholeLists is MergeIn that never merges the items of a list.
	MergeWholeLists
	// ApplyHere is kubectl's client-side apply, which also removes what the last one had and this one lacks.
	ApplyHere
	ApplyOnServer
	Overwrite
	Remove
)

// editManager is apart from the managers of roles, whose fields runner may drop.
const editManager = "k8s"

// Edit is one object's change in the ways of Ansible's k8s module, for which an object may be only a part. No record is kept of it.
type Edit struct {
	Object *Object
	Method Method
	// OnlyIfThere leaves a missing object missing.
	OnlyIfThere bool
	// Manager and Force are for ApplyOnServer.
	Manager string
	Force   bool
	// Deletion is for Remove, as the API's DeleteOptions in JSON.
	Deletion []byte
}

// Outcome returns the object as the change leaves it or, if it is deleted, as it was. It is nil if there is none.
func (change *Change) Outcome() *Object { return cmp.Or(change.after, change.live) }

// Existed reports whether the object was there before the change.
func (change *Change) Existed() bool { return change.live != nil }

// PlanEdit works out what an edit would do. It writes nothing.
func (c *Client) PlanEdit(ctx context.Context, e Edit) (*Change, error) {
	if ref := RefOf(e.Object); ref.isCRD() && e.Method != Remove && c.Predictions != nil {
		c.kinds.learn(e.Object)
	}
	api, ref, err := c.locate(ctx, RefOf(e.Object))
	change := &Change{Ref: ref, Action: Unchanged, api: api, desired: e.Object.DeepCopy()}
	if err == nil && ref.Name != "" {
		change.live, err = c.Get(ctx, ref)
	}
	if err != nil {
		return change, err
	}
	change.desired.SetKind(ref.Kind)
	change.desired.SetNamespace(ref.Namespace)
	switch change.after = change.live; {
	case e.Method == Remove && change.live != nil && change.live.GetDeletionTimestamp() == nil:
		change.Action = Deleted
	case e.Method == Remove || change.live == nil && e.OnlyIfThere:
	case change.live == nil:
		change.Action, change.after = Created, change.desired
	default:
		change.after, err = c.previewEdit(ctx, e, change)
		if err == nil && !sameUserFields(change.after, change.live) {
			change.Action = Configured
		}
	}
	return change, err
}

// previewEdit merges here where the server cannot say: it lacks what a check has predicted, or will not do a dry run.
func (c *Client) previewEdit(ctx context.Context, e Edit, change *Change) (after *Object, err error) {
	if _, predicted := c.predicted(change.Ref); !predicted {
		after, err = c.dryRun(ctx, change.Ref, func(ctx context.Context, dryRun []string) (*Object,
			error) {
			return e.send(ctx, change, dryRun)
		})
	}
	if after != nil || err != nil {
		return after, err
	}
	live, _ := json.Marshal(change.live.Object)
	patch, _ := json.Marshal(change.desired.Object)
	merge := jsonpatch.MergePatch
	if typed, err := scheme.Scheme.New(change.Ref.groupVersionKind()); err == nil && e.Method != MergeWholeLists {
		merge = func(live, patch []byte) ([]byte, error) {
			return strategicpatch.StrategicMergePatch(live, patch, typed)
		}
	}
	merged, err := merge(live, patch)
	after = &Object{}
	return after, cmp.Or(err, after.UnmarshalJSON(merged))
}

// CarryOut makes a planned edit, and corrects the change to what happened. A check validates and predicts it.
func (c *Client) CarryOut(ctx context.Context, e Edit, change *Change) error {
	planned := change.Action
	if !planned.Changes() {
		return nil
	}
	if c.Predictions != nil {
		return c.predictEdit(ctx, e, change)
	}
	change.Action = Unchanged
	if err := c.lock(ctx); err != nil {
		return err
	}
	defer c.history(change.Ref).noteWrite()
	after, err := retry(ctx, c, change.Ref, func(ctx context.Context) (*Object, error) { return e.send(ctx, change, nil) })
	if err != nil {
		return err
	}
	change.after = after
	if planned != Configured || !sameUserFields(after, change.live) {
		change.Action = planned
	}
	if planned == Created {
		change.Ref.Name = after.GetName()
	}
	if planned == Created && change.Ref.isCRD() { // The next object may be of its kind.
		return c.Wait(ctx, change.Ref, Goal{Condition: "Established"})
	}
	return nil
}

func (c *Client) predictEdit(ctx context.Context, e Edit, change *Change) error {
	if change.Action == Deleted {
		c.predictDeletion(change, false)
		return nil
	}
	if _, predicted := c.predicted(change.Ref); change.Action == Created && !predicted {
		_, err := c.dryRun(ctx, change.Ref, func(ctx context.Context, dryRun []string) (*Object, error) { return e.send(ctx, change, dryRun) })
		if apierrors.IsNotFound(err) { // Its namespace or its kind may be one that this check has predicted.
			if namespace, _ := c.Get(ctx, namespaceRef(cmp.Or(change.Ref.Namespace, "default"))); namespace == nil {
				return fmt.Errorf("%s: its namespace is missing: %w", change.Ref, fs.ErrNotExist)
			}
		} else if err != nil && !c.missesPredicted(err, change.Ref) {
			return err
		}
	}
	if change.Ref.Name != "" {
		c.predict(prediction{ref: change.Ref, object: change.after, created: change.Action == Created})
	}
	return nil
}

func (e Edit) send(ctx context.Context, change *Change, dryRun []string) (*Object, error) {
	api, name, o := change.api, change.Ref.Name, change.desired.DeepCopy()
	patch, _ := json.Marshal(o.Object)
	if e.Method == ApplyHere {
		annotations := map[string]string{lastAppliedAnnotation: string(patch)}
		for key, text := range o.GetAnnotations() {
			annotations[key] = cmp.Or(annotations[key], text)
		}
		o.SetAnnotations(annotations)
	}
	options := metav1.PatchOptions{FieldManager: editManager, DryRun: dryRun}
	switch {
	case e.Method == Remove:
		var deletion metav1.DeleteOptions
		if err := json.Unmarshal(e.Deletion, &deletion); err != nil {
			return nil, err
		}
		return nil, ignoreMissing(api.Delete(ctx, name, deletion))
	case e.Method == ApplyOnServer:
		return api.Patch(ctx, name, types.ApplyPatchType, patch, metav1.PatchOptions{FieldManager: e.Manager, Force: &e.Force, DryRun: dryRun})
	case change.live == nil:
		return api.Create(ctx, o, metav1.CreateOptions{FieldManager: editManager, DryRun: dryRun})
	case e.Method == Overwrite:
		o.SetResourceVersion(cmp.Or(o.GetResourceVersion(), change.live.GetResourceVersion()))
		return api.Update(ctx, o, metav1.UpdateOptions{FieldManager: editManager, DryRun: dryRun})
	case e.Method == ApplyHere:
		kind, patch, err := sinceLastApplied(o, change.live)
		if err != nil {
			return nil, err
		}
		return api.Patch(ctx, name, kind, patch, options)
	case e.Method == MergeIn:
		if after, err := api.Patch(ctx, name, types.StrategicMergePatchType, patch, options); !apierrors.IsUnsupportedMediaType(err) {
			return after, err
		}
	}
	return api.Patch(ctx, name, types.MergePatchType, patch, options)
}

func sinceLastApplied(o, live *Object) (types.PatchType, []byte, error) {
	last := []byte(live.GetAnnotations()[lastAppliedAnnotation])
	wanted, _ := json.Marshal(o.Object)
	current, _ := json.Marshal(live.Object)
	typed, err := scheme.Scheme.New(o.GroupVersionKind())
	if err != nil {
		patch, err := jsonmergepatch.CreateThreeWayJSONMergePatch(last, wanted, current)
		return types.MergePatchType, patch, err
	}
	keys, errKeys := strategicpatch.NewPatchMetaFromStruct(typed)
	patch, err := strategicpatch.CreateThreeWayMergePatch(last, wanted, current, keys, true)
	return types.StrategicMergePatchType, patch, cmp.Or(errKeys, err)
}
