// Package edit changes objects in the ways of Ansible's k8s module.
package edit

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
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/wait"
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
	// JSONPatch and Scale are only for an object that exists.
	JSONPatch
	Scale
)

// editManager is apart from the managers of roles, whose fields runner may drop.
const editManager = "k8s"

// Edit is one object's change in the ways of Ansible's k8s module, for which an object may be only a part. No record is kept of it.
type Edit struct {
	Object *kube.Object
	Method Method
	// OnlyIfThere leaves a missing object missing.
	OnlyIfThere bool
	// Manager and Force are for ApplyOnServer.
	Manager string
	Force   bool
	// Deletion is for Remove, as the API's DeleteOptions in JSON.
	Deletion []byte
	// Operations is for JSONPatch.
	Operations []byte
}

// Change is what an edit would do and, after CarryOut, what it did.
type Change struct {
	kube.Change
	api     dynamic.ResourceInterface
	desired *kube.Object
}

// Plan works out what an edit would do. It writes nothing.
func (e Edit) Plan(ctx context.Context, c *client.Client) (*Change, error) {
	if ref := kube.RefOf(e.Object); ref.IsCRD() && e.Method != Remove && c.InCheckMode() {
		c.LearnCRD(e.Object)
	}
	api, ref, err := c.Locate(ctx, kube.RefOf(e.Object))
	change := &Change{Change: kube.Change{Ref: ref, Action: kube.Unchanged}, api: api, desired: e.Object.DeepCopy()}
	if err == nil && ref.Name != "" {
		change.Live, err = c.Get(ctx, ref)
	}
	if err != nil {
		return change, err
	}
	change.desired.SetKind(ref.Kind)
	change.desired.SetNamespace(ref.Namespace)
	change.After = change.Live
	return change, e.decide(ctx, c, change)
}

func (e Edit) decide(ctx context.Context, c *client.Client, change *Change) (err error) {
	switch {
	case e.Method == Remove && change.Live != nil && change.Live.GetDeletionTimestamp() == nil:
		change.Action = kube.Deleted
	case e.Method == Remove || change.Live == nil && e.OnlyIfThere:
	case change.Live == nil && (e.Method == JSONPatch || e.Method == Scale):
		return fmt.Errorf("%s: %w", change.Ref, fs.ErrNotExist)
	case change.Live == nil:
		change.Action, change.After = kube.Created, change.desired
	default:
		change.After, err = e.preview(ctx, c, change)
		if err == nil && !kube.SameUserFields(change.After, change.Live) {
			change.Action = kube.Configured
		}
	}
	return err
}

// preview merges here where the server cannot say: it lacks what a check has predicted, or will not do a dry run.
func (e Edit) preview(ctx context.Context, c *client.Client, change *Change) (after *kube.Object, err error) {
	if _, predicted := c.Predicted(change.Ref); !predicted {
		after, err = c.DryRun(ctx, change.Ref, func(ctx context.Context, dryRun []string) (*kube.Object, error) {
			return e.send(ctx, change, dryRun)
		})
	}
	if after != nil || err != nil {
		return after, err
	}
	live, _ := json.Marshal(change.Live.Object)
	patch, _ := json.Marshal(change.desired.Object)
	merge := jsonpatch.MergePatch
	if typed, err := scheme.Scheme.New(change.Ref.GroupVersionKind()); err == nil && e.Method != MergeWholeLists {
		merge = func(live, patch []byte) ([]byte, error) {
			return strategicpatch.StrategicMergePatch(live, patch, typed)
		}
	}
	if e.Method == JSONPatch {
		merge = e.applyOperations
	}
	merged, err := merge(live, patch)
	after = &kube.Object{}
	return after, cmp.Or(err, after.UnmarshalJSON(merged))
}

// CarryOut makes a planned edit, and corrects the change to what happened. A check validates and predicts it.
func (e Edit) CarryOut(ctx context.Context, c *client.Client, change *Change) error {
	planned := change.Action
	if !planned.Changes() {
		return nil
	}
	if c.InCheckMode() {
		return e.predict(ctx, c, change)
	}
	change.Action = kube.Unchanged
	if err := c.TakeLease(ctx); err != nil {
		return err
	}
	defer c.History(change.Ref).NoteWrite()
	after, err := client.Retry(ctx, c, change.Ref, func(ctx context.Context) (*kube.Object, error) { return e.send(ctx, change, nil) })
	if err != nil {
		return err
	}
	change.After = after
	if planned != kube.Configured || !kube.SameUserFields(after, change.Live) {
		change.Action = planned
	}
	if planned == kube.Created {
		change.Ref.Name = after.GetName()
	}
	if planned == kube.Created && change.Ref.IsCRD() { // The next object may be of its kind.
		return wait.Established(ctx, c, change.Ref)
	}
	return nil
}

func (e Edit) predict(ctx context.Context, c *client.Client, change *Change) error {
	if change.Action == kube.Deleted {
		c.PredictDeletion(&change.Change, false)
		return nil
	}
	if _, predicted := c.Predicted(change.Ref); change.Action == kube.Created && !predicted {
		send := func(ctx context.Context, dryRun []string) (*kube.Object, error) { return e.send(ctx, change, dryRun) }
		_, err := c.DryRun(ctx, change.Ref, send)
		if apierrors.IsNotFound(err) { // Its namespace or its kind may be one that this check has predicted.
			if namespace, _ := c.Get(ctx, kube.NamespaceRef(cmp.Or(change.Ref.Namespace, "default"))); namespace == nil {
				return fmt.Errorf("%s: its namespace is missing: %w", change.Ref, fs.ErrNotExist)
			}
		} else if err != nil && !c.MissesPredicted(err, change.Ref) {
			return err
		}
	}
	if change.Ref.Name != "" {
		c.Predict(client.Prediction{Ref: change.Ref, Object: change.After, Created: change.Action == kube.Created})
	}
	return nil
}

func (e Edit) send(ctx context.Context, change *Change, dryRun []string) (*kube.Object, error) {
	api, name, o := change.api, change.Ref.Name, change.desired.DeepCopy()
	patch, _ := json.Marshal(o.Object)
	if e.Method == ApplyHere {
		annotations := map[string]string{kube.LastAppliedAnnotation: string(patch)}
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
		return nil, client.IgnoreMissing(api.Delete(ctx, name, deletion))
	case e.Method == JSONPatch:
		return api.Patch(ctx, name, types.JSONPatchType, e.Operations, options)
	case e.Method == Scale:
		return sendScale(ctx, change, options)
	case e.Method == ApplyOnServer:
		return api.Patch(ctx, name, types.ApplyPatchType, patch, metav1.PatchOptions{FieldManager: e.Manager, Force: &e.Force, DryRun: dryRun})
	case change.Live == nil:
		return api.Create(ctx, o, metav1.CreateOptions{FieldManager: editManager, DryRun: dryRun})
	case e.Method == Overwrite:
		o.SetResourceVersion(cmp.Or(o.GetResourceVersion(), change.Live.GetResourceVersion()))
		return api.Update(ctx, o, metav1.UpdateOptions{FieldManager: editManager, DryRun: dryRun})
	case e.Method == ApplyHere:
		kind, patch, err := sinceLastApplied(o, change.Live)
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

func sinceLastApplied(o, live *kube.Object) (types.PatchType, []byte, error) {
	last := []byte(live.GetAnnotations()[kube.LastAppliedAnnotation])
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
