package kube

import (
	"fmt"
	"maps"
	"strings"
	"sync"

	"github.com/runner/runner/internal/source"
)

// Predictions is what the writes of a check would have done, so that its later steps see them. The zero value is ready.
type Predictions struct {
	mu      sync.Mutex
	objects map[objectKey]prediction
	// emptied holds the Namespaces and kinds that were deleted with all their objects, and whether that is over.
	emptied map[objectKey]bool
}

// prediction is an object as it would be; nil when it is gone.
type prediction struct {
	ref    Ref
	object *Object
	// created says that the server does not have the object at all.
	created, unknown bool
}

func (c *Client) predict(p prediction) {
	all := c.Predictions
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.objects == nil {
		all.objects, all.emptied = map[objectKey]prediction{}, map[objectKey]bool{}
	}
	key := objectKey{c.ID, p.ref.Identity()}
	p.created = p.created || p.object != nil && all.objects[key].created
	all.objects[key] = p
}

// predictDeletion knows the object to be gone if the run waits for that, or nothing can hold it up.
func (c *Client) predictDeletion(change *Change, wait bool) {
	ref := change.Ref
	holds := ""
	if ref.isCore("Namespace") {
		holds = "namespace " + ref.Name
	} else if ref.isCRD() {
		holds = "kind " + kindOfCRD(change.live).String()
	}
	gone := wait || holds == "" && len(change.live.GetFinalizers()) == 0 && textAt(change.live.Object, "spec", "nodeName") == ""
	c.predict(prediction{ref: ref, unknown: !gone})
	if holds == "" {
		return
	}
	all := c.Predictions
	all.mu.Lock()
	defer all.mu.Unlock()
	all.emptied[objectKey{c.ID, holds}] = gone
	maps.DeleteFunc(all.objects, func(key objectKey, p prediction) bool {
		return key.cluster == c.ID && (holds == "namespace "+p.ref.Namespace || holds == "kind "+p.ref.groupKind().String())
	})
}

// predicted returns what a check has made of an object, if anything.
func (c *Client) predicted(ref Ref) (p prediction, found bool) {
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
	for _, holder := range []string{"namespace " + ref.Namespace, "kind " + ref.groupKind().String()} {
		if gone, found := all.emptied[objectKey{c.ID, holder}]; found {
			return prediction{ref: ref, unknown: !gone}, true
		}
	}
	return p, false
}

// predictedOfKind returns the objects of a kind that a check has touched; in all namespaces when ref has none.
func (c *Client) predictedOfKind(ref Ref) (found []prediction) {
	all := c.Predictions
	if all == nil {
		return nil
	}
	all.mu.Lock()
	defer all.mu.Unlock()
	for key, p := range all.objects {
		if key.cluster == c.ID && p.ref.groupKind() == ref.groupKind() && (ref.Namespace == "" || ref.Namespace == p.ref.Namespace) {
			found = append(found, p)
		}
	}
	return found
}

// missesPredicted reports whether admission refuses an object for want of one that the check has only predicted.
func (c *Client) missesPredicted(refusal error, refused Ref) bool {
	_, cause, _ := strings.Cut(refusal.Error(), refused.String())
	all := c.Predictions
	all.mu.Lock()
	defer all.mu.Unlock()
	for key, p := range all.objects {
		needed := strings.HasSuffix(p.ref.Kind, "Class") || strings.HasSuffix(p.ref.Kind, "Role") || p.ref.Kind == "ServiceAccount"
		if key.cluster == c.ID && p.created && needed && strings.Contains(cause, p.ref.Name) && strings.Contains(cause, " found") {
			return true
		}
	}
	return false
}

func (p prediction) get() (*Object, error) {
	if p.unknown {
		return nil, unpredictable(p.ref)
	}
	return p.object, nil
}

// unpredictable is the error for an answer that depends on what a check has left undone.
func unpredictable(ref Ref) error { return fmt.Errorf("%s: %w", ref, source.ErrPending) }
