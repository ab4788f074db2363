package release

import (
	"context"
	"reflect"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/chart"
)

func inTurn(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// install also upgrades. The state says "deployed" only after the last step, so the next run repeats one that failed or died.
func (p *Plan) install(ctx context.Context) error {
	r, hooks := p.release, p.rendered.Hooks
	before, after := p.events()
	// The plan has only the parts that were begun, so that a failure reports no change that was not made.
	namespace, first, rest, prune, helmSecrets := p.namespace, p.first, p.rest, p.prune, p.helm.secrets
	p.first, p.rest, p.prune, p.helm.secrets, p.Hooks = nil, nil, nil, nil, nil
	apply := func(part *kube.ApplyPlan) error {
		if part == nil || len(part.Changes) == 0 {
			return nil
		}
		return r.Client.Apply(ctx, part)
	}
	return inTurn(
		func() error { return apply(namespace) },
		func() error { p.first = first; return apply(first) },
		func() error { return r.writeState(ctx, p.next) },
		func() error { return p.runHooks(ctx, hooks, before) },
		func() error { p.rest = rest; return apply(rest) },
		func() error { p.prune = prune; return prune.Prune(ctx) },
		func() error { return p.wait(ctx) },
		func() error { return p.runHooks(ctx, hooks, after) },
		func() error { return p.settle(ctx) },
		func() error { p.helm.secrets = helmSecrets; return r.Client.Delete(ctx, helmSecrets, false) },
		func() error { p.next.Phase = deployed; return r.writeState(ctx, p.next) },
	)
}

// settle is for a chart that asks the cluster about its own objects, and so renders otherwise once they are there.
// What the next run would change is changed now.
func (p *Plan) settle(ctx context.Context) error {
	r, applied := p.release, p.rendered
	ownKinds := kube.ServedBy(p.rendered.All())
	if r.Client.Predictions != nil || !applied.LookedUp && len(ownKinds) == 0 {
		return nil
	}
	p.cluster.APIVersions, p.cluster.Lookup = slices.Concat(p.cluster.APIVersions, ownKinds), r.lookup(ctx)
	if err := p.render(ctx, p.Revision, applied.Draws); err != nil {
		return err
	}
	p.next.take(p.rendered)
	if sameObjects(applied, p.rendered) {
		return nil
	}
	r.Client.Supersede(p.set)
	objects, _ := inOrder(p.rendered)
	plan, err := r.Client.PlanApply(ctx, objects, p.set)
	if err != nil {
		return err
	}
	return inTurn(
		func() error { return r.writeState(ctx, p.next) },
		func() error { defer func() { p.settled = plan.Changes }(); return r.Client.Apply(ctx, plan) },
		func() error { return p.wait(ctx) },
	)
}

func sameObjects(a, b *chart.Rendered) bool {
	return reflect.DeepEqual(a.Objects, b.Objects) && reflect.DeepEqual(a.CRDs, b.CRDs)
}
