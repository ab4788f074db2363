package apply

import (
	"context"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/directive"
)

// objectChange is a change, with all that it takes to carry it out.
type objectChange struct {
	kube.Change

	api dynamic.ResourceInterface
	// manifest is the object as given, normalized as the server would store it, and desired with all that runner adds.
	manifest, normalized, desired *kube.Object
	manager                       string
	transfer                      transfer
	// leftToOwner marks another tool's object that will do as it is. It is neither written nor recorded.
	leftToOwner bool
	// leftAlone marks a member that is not written although it differs: a newer CRD, or a Job that has run and gone.
	leftAlone bool
	// ignored leads to the fields whose live values count. wholeShape is the shape from before any field was left to others.
	ignored    []directive.Path
	wholeShape string
	// leased and writes say how things stood when Live was read: whether the run had the lease, and how often it had written the object.
	leased bool
	writes int64
}

func exported(changes []*objectChange) []*kube.Change {
	all := make([]*kube.Change, len(changes))
	for i, change := range changes {
		all[i] = &change.Change
	}
	return all
}

// normalize returns o as the server would store it, without the fields that are not a manifest's to set.
func normalize(o *kube.Object, ref kube.Ref) (*kube.Object, error) {
	o = kube.UserFields(o)
	o.SetNamespace(ref.Namespace)
	if !ref.IsCore("Secret") {
		return o, nil
	}
	plain, _, err := unstructured.NestedStringMap(o.Object, "stringData")
	if err != nil {
		return nil, fmt.Errorf("%s: the values of stringData must all be strings", ref)
	}
	delete(o.Object, "stringData")
	for key, text := range plain {
		if err := unstructured.SetNestedField(o.Object, base64.StdEncoding.EncodeToString([]byte(text)), "data", key); err != nil {
			return nil, fmt.Errorf("%s: data must be a map", ref)
		}
	}
	return o, nil
}

// body is what is sent.
func (change *objectChange) body() *kube.Object {
	o := change.desired.DeepCopy()
	if ref := change.Ref; !ref.IsCore("ConfigMap") && !ref.IsCore("Secret") && !ref.IsCore("Namespace") {
		_ = unstructured.SetNestedField(o.Object, change.shape(), "metadata", "annotations", shapeAnnotationOf(change.manager))
	}
	return o
}

func (change *objectChange) shape() string {
	if change.wholeShape != "" {
		return change.wholeShape
	}
	return shapeOf(change.desired)
}

func shapeAnnotationOf(manager string) string {
	if manager == helmManager {
		return kube.ShapeAnnotation + "-" + manager
	}
	return kube.ShapeAnnotation + strings.TrimPrefix(manager, client.FieldManager)
}

func (c *Applier) send(ctx context.Context, change *objectChange, dryRun []string) (*kube.Object, error) {
	after, err := client.ServerSideApply(ctx, change.api, change.body(), change.manager, dryRun)
	// The server takes a moment to go by a CRD's new schema.
	if written := c.state().crdWritten.Load(); client.IsMalformed(err) && written != nil && time.Since(*written) < 3*time.Second {
		return nil, apierrors.NewServiceUnavailable("waiting for the changed CRD to take effect")
	}
	return after, err
}
