package kube

import (
	"context"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

// Action is what happens to an object.
type Action string

// The actions. The first four are changes.
const (
	Created    Action = "created"
	Configured Action = "configured"
	Replaced   Action = "replaced"
	Deleted    Action = "deleted"
	Unchanged  Action = "unchanged"
	// Orphaned is recorded, and no longer applied.
	Orphaned Action = "orphaned"
	// Spared would be deleted, but holds data or other objects.
	Spared Action = "spared"
	// Kept might be an orphan, but something may still need it.
	Kept Action = "kept"
)

// Changes reports whether the cluster differs afterwards.
func (a Action) Changes() bool {
	return a == Created || a == Configured || a == Replaced || a == Deleted
}

// AnyChange reports whether the cluster differs after changes.
func AnyChange(changes []*Change) bool {
	return slices.ContainsFunc(changes, func(change *Change) bool { return change.Action.Changes() })
}

// Change is one object's difference. The result, the diff and the write all come from it.
type Change struct {
	Ref    Ref
	Action Action
	// Reason says why an object is Kept.
	Reason string

	api dynamic.ResourceInterface
	// manifest is the object as given, normalized as the server would store it, and desired with all that runner adds.
	manifest, normalized, desired *Object
	// live is the object before, and after the object as it will be, or has become.
	live, after *Object
	manager     string
	transfer    transfer
	// foreign objects are left to their owner and not recorded.
	foreign bool
	// leased and writes say how things stood when live was read: whether the run had the lease, and how often it had written the object.
	leased bool
	writes int
}

// body is what is sent.
func (change *Change) body() *Object {
	o := change.desired.DeepCopy()
	if ref := change.Ref; !ref.isCore("ConfigMap") && !ref.isCore("Secret") && !ref.isCore("Namespace") {
		_ = unstructured.SetNestedField(o.Object, shapeOf(o), "metadata", "annotations", shapeAnnotationOf(change.manager))
	}
	return o
}

func shapeAnnotationOf(manager string) string {
	return shapeAnnotation + strings.TrimPrefix(manager, fieldManager)
}

func (c *Client) send(ctx context.Context, change *Change, dryRun []string) (*Object, error) {
	body, err := applyBody(change.body())
	if err != nil {
		return nil, err
	}
	after, err := change.api.Patch(ctx, change.Ref.Name, types.ApplyPatchType, body,
		metav1.PatchOptions{FieldManager: change.manager, Force: new(true), FieldValidation: metav1.FieldValidationStrict, DryRun: dryRun})
	// The server takes a moment to go by a CRD's new schema.
	if written := c.crdWritten.Load(); isMalformed(err) && written != nil && time.Since(*written) < 3*time.Second {
		return nil, apierrors.NewServiceUnavailable("waiting for the changed CRD to take effect")
	}
	return after, err
}
