package kube

import (
	"context"
	"errors"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// Capabilities returns the server's version, and each "group/version" and "group/version/Kind" that it serves or a check has predicted.
func (c *Client) Capabilities(ctx context.Context) (kubeVersion string, served []string, err error) {
	var asking errgroup.Group
	asking.Go(func() error {
		info, err := retry(ctx, c, Ref{Kind: "The server's version"}, func(ctx context.Context) (*version.Info, error) {
			return c.discovery.ServerVersionWithContext(ctx)
		})
		if err == nil {
			kubeVersion = info.GitVersion
		}
		return err
	})
	asking.Go(func() (err error) {
		served, err = retry(ctx, c, Ref{Kind: "The server's list of APIs"}, c.servedAPIs)
		return err
	})
	err = asking.Wait()
	for _, crd := range c.predictedOfKind(crdRef("")) {
		if crd.object != nil {
			served = append(served, ServedBy([]*Object{crd.object})...)
		}
	}
	return kubeVersion, slices.Compact(slices.Sorted(slices.Values(served))), err
}

func (c *Client) servedAPIs(ctx context.Context) (served []string, err error) {
	_, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	// A group whose server is down is still there; a chart must not drop its objects for that.
	if down, partly := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); partly {
		for group := range down.Groups {
			served = append(served, group.String())
		}
	} else if err != nil {
		return nil, err
	}
	for _, list := range lists {
		served = append(served, list.GroupVersion)
		for _, resource := range list.APIResources {
			served = append(served, list.GroupVersion+"/"+resource.Kind)
		}
	}
	return served, nil
}

// TakeLease keeps other runs from writing, for a caller that has to read again before its own first write.
func (c *Client) TakeLease(ctx context.Context) error { return c.lock(ctx) }

// Supersede forgets what a set has planned in this run, so that the next manifests
// for its objects take the place of those, under the same field manager, and do not add to them.
func (c *Client) Supersede(set *ApplySet) {
	if set == nil {
		return
	}
	set.mu.Lock()
	refs := slices.Collect(maps.Values(set.applied))
	set.mu.Unlock()
	for _, ref := range refs {
		h := c.history(ref)
		h.mu.Lock()
		h.applies = slices.DeleteFunc(slices.Clone(h.applies), func(past pastApply) bool { return past.inSet })
		h.mu.Unlock()
	}
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	for _, sets := range c.session.applied {
		delete(sets, set.setID())
	}
}

// Split divides a plan into its first n objects and the rest, so that something else can happen in between.
func (plan *ApplyPlan) Split(n int) (first, rest *ApplyPlan) {
	return &ApplyPlan{Changes: plan.Changes[:n], objects: plan.objects[:n], set: plan.set},
		&ApplyPlan{Changes: plan.Changes[n:], objects: plan.objects[n:], set: plan.set}
}

// CheckHooks finds the mistakes in objects that are going to be made anew, and learns the kinds that they bring.
func (c *Client) CheckHooks(ctx context.Context, hooks []*Object) error {
	p := &planner{Client: c, tentative: true}
	errs := make([]error, len(hooks))
	for _, o := range hooks {
		if RefOf(o).isCRD() {
			c.kinds.learn(o)
		}
	}
	_ = each(hooks, func(i int, o *Object) error {
		// The kind may yet come with the release.
		if _, ref, err := c.locate(ctx, RefOf(o)); err == nil {
			change := &Change{Ref: ref, Action: Created}
			change.desired, errs[i] = normalize(o, ref)
			if errs[i] == nil {
				errs[i] = p.validate(ctx, change)
			}
		}
		return nil
	})
	return joinDistinct(errs)
}

// HoldsData reports whether the object is of a kind that runner never deletes unasked.
func (r Ref) HoldsData() bool { return r.spared() }

// Client returns the client that the plan is for.
func (plan *PrunePlan) Client() *Client { return plan.client }

// Object returns an object that has nothing but its name.
func (r Ref) Object() *Object {
	o := &Object{}
	o.SetAPIVersion(r.APIVersion)
	o.SetKind(r.Kind)
	o.SetNamespace(r.Namespace)
	o.SetName(r.Name)
	return o
}
