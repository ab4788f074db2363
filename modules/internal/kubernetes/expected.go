package kubernetes

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/prune"
	"github.com/runner/runner/internal/module"
)

// expectation is an object that the walk saw a task render.
type expectation struct {
	origin
	object *kube.Object
}

// origin is a task, on one cluster. block is its role's, if it is in one.
type origin struct {
	selection        selection
	where, block     string
	handler, certain bool
}

// objectName leaves out the namespace, which a manifest need not give.
type objectName struct{ kind, name string }

// expect notes, during the walk, what a task renders.
func (cs *clusters) expect(c *module.Call, objects []*kube.Object) error {
	s, err := selectCluster(c)
	if err != nil {
		return err
	}
	from := origin{selection: s, where: c.Where.String(), handler: c.Handler, certain: !c.Uncertain}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if c.Role != nil {
		from.block = c.Role.Block
		if err := cs.expectInRole(c, s, objects); err != nil || c.Role.Absent {
			return err
		}
	}
	for _, o := range objects {
		name := objectName{o.GetKind(), o.GetName()}
		if !slices.ContainsFunc(cs.expected[name], func(e expectation) bool { return e.origin == from && reflect.DeepEqual(e.object, o) }) {
			cs.expected[name] = append(cs.expected[name], expectation{from, o})
		}
	}
	return nil
}

// Unchecked notes a task whose objects only a run can tell.
func (cs *clusters) Unchecked(c *module.Call) {
	if c.Args.Has("kind") || c.Args["state"].AsString() == "absent" {
		return
	}
	c.Env.Unrendered()
	cs.noteUnrendered(c)
}

func (cs *clusters) noteUnrendered(c *module.Call) {
	if c.Role != nil && c.Handler {
		cs.mu.Lock()
		defer cs.mu.Unlock()
		cs.unrenderedHandlers[handlerCall{c.Role.Block, c.Role.Host, c.Where.String()}] = true
	}
}

// expectedFor returns what the walk has seen of an object, on any cluster. The walk is over by then, so it needs no lock.
func (cs *clusters) expectedFor(ref kube.Ref) []expectation {
	return slices.DeleteFunc(slices.Clone(cs.expected[objectName{ref.Kind, ref.Name}]), func(e expectation) bool {
		return ref.Namespace != "" && e.object.GetNamespace() != "" && e.object.GetNamespace() != ref.Namespace
	})
}

// certainFor returns the manifests that the run is certain to apply to an object.
func (cs *clusters) certainFor(s selection, ref kube.Ref) (manifests []*kube.Object) {
	for _, e := range cs.expectedFor(ref) {
		if e.selection == s && e.certain {
			manifests = append(manifests, e.object)
		}
	}
	return manifests
}

// whyNeeded says which task may yet apply an object that the role has not.
func (cs *clusters) whyNeeded(ctx context.Context, c *module.Call, live *kube.Object) prune.Need {
	for _, e := range cs.expectedFor(kube.RefOf(live)) {
		inRole := e.block == c.Role.Block
		if inRole && !e.handler || !cs.mayBe(ctx, c, e, live) {
			continue
		}
		if inRole {
			return prune.Need{Own: true}
		}
		return prune.Need{Reason: fmt.Sprintf("the task at %s applies it", e.where)}
	}
	cs.mu.Lock()
	defer cs.mu.Unlock()
	reason := ""
	for handler := range cs.unrenderedHandlers {
		if handler.block == c.Role.Block {
			reason = max(reason, fmt.Sprintf("the handler at %s may apply it, and only running that would tell", handler.where))
		}
	}
	return prune.Need{Reason: reason}
}

// mayBe is false only if an expected object is known to be another than live, such as its namesake in another cluster.
func (cs *clusters) mayBe(ctx context.Context, c *module.Call, e expectation, live *kube.Object) bool {
	if e.selection.isOnOtherHost(c) && cs.lastReached(e.selection) == nil {
		return true
	}
	cluster, err := cs.connectTo(ctx, c, e.selection)
	if err != nil {
		return true
	}
	o, err := cluster.Get(ctx, kube.RefOf(e.object))
	return err != nil || o != nil && o.GetUID() == live.GetUID()
}
