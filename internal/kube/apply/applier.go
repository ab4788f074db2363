// Package apply brings objects to what their manifests say, with server-side apply, and deletes objects.
// It plans first: the result, the diff and the write all come from one change for each object.
package apply

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// Applier is a client that also knows what the run has applied, and is going to.
type Applier struct {
	*client.Client
	Run *Run
	// Expected, if set, returns the manifests that the run is certain to apply to an object.
	Expected func(kube.Ref) []*kube.Object
}

// Run is what one run has applied, on all its clusters. The zero value is ready.
type Run struct {
	mu       sync.Mutex
	clusters map[string]*clusterState
	// sets holds, for each object that a task has applied, the ids of the sets that did; "" stands for none.
	// A UID is the same by whichever address a cluster is reached.
	sets map[types.UID]map[string]bool
}

type clusterState struct {
	// mayMutate says that the run brings a webhook, which may complete objects before they are validated.
	mayMutate  atomic.Bool
	crdWritten atomic.Pointer[time.Time]
	// objects holds an *objectApplies for each object's identity.
	objects sync.Map
}

// objectApplies is the manifests that the run has applied to one object.
type objectApplies struct {
	mu   sync.Mutex
	past []pastApply
}

func (c *Applier) state() *clusterState {
	c.Run.mu.Lock()
	defer c.Run.mu.Unlock()
	if c.Run.clusters[c.ID] == nil {
		put(&c.Run.clusters, c.ID, &clusterState{})
	}
	return c.Run.clusters[c.ID]
}

func (c *Applier) appliesTo(ref kube.Ref) *objectApplies {
	applies, _ := c.state().objects.LoadOrStore(ref.Identity(), &objectApplies{})
	return applies.(*objectApplies)
}

func (r *Run) noteApplied(o *kube.Object, set *Set) {
	if o == nil || o.GetUID() == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sets[o.GetUID()] == nil {
		put(&r.sets, o.GetUID(), map[string]bool{})
	}
	r.sets[o.GetUID()][set.id()] = true
}

// AppliedBy says whether a task of the set, and whether any task at all, has applied o in this run.
func (r *Run) AppliedBy(o *kube.Object, set *Set) (own, anyone bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sets[o.GetUID()][set.id()], len(r.sets[o.GetUID()]) > 0
}

// Supersede forgets what a set has planned in this run, so that the next manifests
// for its objects take the place of those, under the same field manager, and do not add to them.
func (c *Applier) Supersede(set *Set) {
	if set == nil {
		return
	}
	for _, ref := range set.refsIn(&set.applied) {
		applies := c.appliesTo(ref)
		applies.mu.Lock()
		applies.past = slices.DeleteFunc(slices.Clone(applies.past), func(past pastApply) bool { return past.inSet })
		applies.mu.Unlock()
	}
	c.Run.mu.Lock()
	defer c.Run.mu.Unlock()
	for _, sets := range c.Run.sets {
		delete(sets, set.id())
	}
}
