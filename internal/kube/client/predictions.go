package client

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/source"
)

// Predictions is what the writes of a check would have done, so that its later steps see them. The zero value is ready.
type Predictions struct {
	mu      sync.Mutex
	objects map[objectKey]Prediction
	// emptied holds the Namespaces and kinds that were deleted with all their objects, and whether that is over.
	emptied map[objectKey]bool
}

// Prediction is an object as it would be; nil when it is gone.
type Prediction struct {
	Ref    kube.Ref
	Object *kube.Object
	// Created says that the server does not have the object at all, and Unknown that only a real run could tell.
	Created, Unknown bool
}

// Predict stands in for a write in check mode.
func (c *Client) Predict(p Prediction) {
	all := c.Predictions
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.objects == nil {
		all.objects, all.emptied = map[objectKey]Prediction{}, map[objectKey]bool{}
	}
	key := objectKey{c.ID, p.Ref.Identity()}
	if p.Object != nil && all.objects[key].Created {
		p.Created = true
	}
	all.objects[key] = p
}

// PredictDeletion knows the object to be gone if the run waits for that, or nothing can hold it up.
func (c *Client) PredictDeletion(change *kube.Change, wait bool) {
	ref := change.Ref
	holds := ""
	if ref.IsCore("Namespace") {
		holds = "namespace " + ref.Name
	} else if ref.IsCRD() {
		holds = "kind " + kube.KindOfCRD(change.Live).String()
	}
	lingers := holds != "" || len(change.Live.GetFinalizers()) > 0 || kube.TextAt(change.Live.Object, "spec", "nodeName") != ""
	gone := wait || !lingers
	c.Predict(Prediction{Ref: ref, Unknown: !gone})
	if holds == "" {
		return
	}
	all := c.Predictions
	all.mu.Lock()
	defer all.mu.Unlock()
	all.emptied[objectKey{c.ID, holds}] = gone
	maps.DeleteFunc(all.objects, func(key objectKey, p Prediction) bool {
		return key.cluster == c.ID && (holds == "namespace "+p.Ref.Namespace || holds == "kind "+p.Ref.GroupKind().String())
	})
}

// Predicted returns what a check has made of an object, if anything.
func (c *Client) Predicted(ref kube.Ref) (p Prediction, found bool) {
	all := c.Predictions
	if all == nil {
		return p, false
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	p, found = all.objects[objectKey{c.ID, ref.Identity()}]
	if found {
		return p, true
	}
	for _, holder := range []string{"namespace " + ref.Namespace, "kind " + ref.GroupKind().String()} {
		if gone, found := all.emptied[objectKey{c.ID, holder}]; found {
			return Prediction{Ref: ref, Unknown: !gone}, true
		}
	}
	return p, false
}

// PredictedOfKind returns the objects of a kind that a check has touched; in all namespaces when ref has none.
func (c *Client) PredictedOfKind(ref kube.Ref) (found []Prediction) {
	all := c.Predictions
	if all == nil {
		return nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for key, p := range all.objects {
		if key.cluster == c.ID && p.Ref.GroupKind() == ref.GroupKind() && (ref.Namespace == "" || ref.Namespace == p.Ref.Namespace) {
			found = append(found, p)
		}
	}
	return found
}

// MissesPredicted reports whether admission refuses an object for want of one that the check has only predicted.
func (c *Client) MissesPredicted(refusal error, refused kube.Ref) bool {
	_, cause, _ := strings.Cut(refusal.Error(), refused.String())
	all := c.Predictions
	all.mu.Lock()
	defer all.mu.Unlock()
	for key, p := range all.objects {
		needed := strings.HasSuffix(p.Ref.Kind, "Class") || strings.HasSuffix(p.Ref.Kind, "Role") || p.Ref.Kind == "ServiceAccount"
		if key.cluster == c.ID && p.Created && needed && strings.Contains(cause, p.Ref.Name) && strings.Contains(cause, " found") {
			return true
		}
	}
	return false
}

func (p Prediction) get() (*kube.Object, error) {
	if p.Unknown {
		return nil, unpredictable(p.Ref)
	}
	return p.Object, nil
}

// unpredictable is the error for an answer that depends on what a check has left undone.
func unpredictable(ref kube.Ref) error { return fmt.Errorf("%s: %w", ref, source.ErrPending) }
