package release

import (
	"context"
	"reflect"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
)

// install also upgrades. The state says "deployed" only after the last step, so the next run repeats one that failed or died.
func (p *Plan) install(ctx context.Context) error {
	// The plan gets its parts back as they are begun, so that a failure reports no change that was not made.
	planned := *p
	p.first, p.rest, p.prune, p.helm.secrets, p.Hooks = nil, nil, nil, nil, nil
	before, after := p.events()
	if err := p.prepare(ctx, &planned); err != nil {
		return err
	}
	if err := p.runHooks(ctx, p.rendered.Hooks, before); err != nil {
		return err
	}
	if err := p.applyObjects(ctx, &planned); err != nil {
		return err
	}
	if err := p.runHooks(ctx, p.rendered.Hooks, after); err != nil {
		return err
	}
	if err := p.settle(ctx); err != nil {
		return err
	}
	p.helm.secrets = planned.helm.secrets
	if err := p.release.Cluster.Delete(ctx, p.helm.secrets, false); err != nil {
		return err
	}
	p.next.Phase = deployed
	return p.release.writeState(ctx, p.next)
}

// prepare writes what the first hook may need.
func (p *Plan) prepare(ctx context.Context, planned *Plan) error {
	if err := p.applyPart(ctx, p.namespace); err != nil {
		return err
	}
	p.first = planned.first
	if err := p.applyPart(ctx, p.first); err != nil {
		return err
	}
	return p.release.writeState(ctx, p.next)
}

func (p *Plan) applyObjects(ctx context.Context, planned *Plan) error {
	p.rest = planned.rest
	if err := p.applyPart(ctx, p.rest); err != nil {
		return err
	}
	p.prune = planned.prune
	if err := p.prune.Prune(ctx); err != nil {
		return err
	}
	return p.wait(ctx)
}

func (p *Plan) applyPart(ctx context.Context, part *apply.Plan) error {
	if part == nil || len(part.Changes()) == 0 {
		return nil
	}
	return p.release.Cluster.Apply(ctx, part)
}

// settle is for a chart that asks the cluster about its own objects, and so renders otherwise once they are there.
// What the next run would change is changed now.
func (p *Plan) settle(ctx context.Context) error {
	r, applied := p.release, p.rendered
	ownKinds := kube.ServedBy(p.rendered.All())
	if r.Cluster.InCheckMode() || !applied.LookedUp && len(ownKinds) == 0 {
		return nil
	}
	p.cluster.APIVersions = slices.Concat(p.cluster.APIVersions, ownKinds)
	p.cluster.Lookup = r.lookup(ctx)
	if err := p.render(ctx, p.Revision, applied.Draws); err != nil {
		return err
	}
	p.next.take(p.rendered)
	if sameObjects(applied, p.rendered) {
		return nil
	}
	r.Cluster.Supersede(p.set)
	objects, _ := inOrder(p.rendered)
	plan, err := r.Cluster.PlanApply(ctx, objects, p.set)
	if err != nil {
		return err
	}
	if err := r.writeState(ctx, p.next); err != nil {
		return err
	}
	err = r.Cluster.Apply(ctx, plan)
	p.settled = plan.Changes()
	if err != nil {
		return err
	}
	return p.wait(ctx)
}

func sameObjects(a, b *chart.Rendered) bool {
	return reflect.DeepEqual(a.Objects, b.Objects) && reflect.DeepEqual(a.CRDs, b.CRDs)
}
