package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/kube/prune"
)

// ErrNoNamespace says that the release's namespace is not there, or not yet.
var ErrNoNamespace = errors.New("does not exist. Set create_namespace = true, or make it first")

// PlanInstall works out what it takes to have the release as its chart says. It writes nothing.
func (r *Release) PlanInstall(ctx context.Context) (*Plan, error) {
	r.Turn.mu.Lock()
	defer r.Turn.mu.Unlock()
	return r.planInstall(ctx)
}

// planInstall first renders the stored revision again, with its random values. Only if that changes something is there an upgrade.
func (r *Release) planInstall(ctx context.Context) (*Plan, error) {
	p := &Plan{release: r}
	p.cluster.Lookup = r.lookup(ctx)
	var looking errgroup.Group
	looking.Go(func() (err error) {
		p.stored, err = r.readState(ctx)
		return err
	})
	looking.Go(func() (err error) {
		p.cluster.KubeVersion, p.cluster.APIVersions, err = r.Cluster.Capabilities(ctx)
		return err
	})
	if err := looking.Wait(); err != nil {
		return nil, err
	}
	draws := p.stored.Draws
	// An error in this render may be one of the old revision only. If not, the next revision's has it too.
	if p.stored.wasDeployed() && p.render(ctx, p.stored.Revision, draws) == nil {
		if p.isConverged(ctx) {
			return p, nil
		}
		draws = p.rendered.Draws.ForUpgrade(p.rendered.All())
	}
	return p.planRevision(ctx, draws)
}

// isConverged plans the objects of the stored revision, and reports whether the cluster has them all as they are.
func (p *Plan) isConverged(ctx context.Context) bool {
	if p.stored.Phase != deployed || hookDigest(p.rendered.Hooks) != p.stored.HookDigest {
		return false
	}
	err := p.planObjects(ctx)
	return err == nil && !kube.AnyChange(p.Changes())
}

// planRevision plans an install or an upgrade.
func (p *Plan) planRevision(ctx context.Context, draws chart.Draws) (_ *Plan, err error) {
	r := p.release
	p.helm, err = r.findHelm(ctx)
	if err != nil {
		return nil, err
	}
	if len(p.helm.secrets) > 0 && !r.TakeOver {
		return nil, r.ownedByHelm()
	}
	p.next.Phase, p.next.Revision = nextRevision(p.stored, p.helm.revision)
	if err := p.render(ctx, p.next.Revision, draws); err != nil {
		return nil, err
	}
	p.next.take(p.rendered)
	before, after := p.events()
	p.Summary = fmt.Sprintf("installed the release %s", r)
	if p.next.Phase == upgrading {
		p.Summary = fmt.Sprintf("upgraded the release %s to revision %d", r, p.Revision)
	}
	if err := p.planHooks(ctx, p.rendered.Hooks, before, after); err != nil {
		return nil, err
	}
	if err := p.planNamespace(ctx); err != nil {
		return nil, err
	}
	if err := p.planObjects(ctx); err != nil {
		return nil, err
	}
	p.Warnings = p.helm.leftBehind(r, p.rendered.All())
	return p, nil
}

// nextRevision repeats an install that did not get to its end, and counts on from Helm's revision after a take-over.
func nextRevision(stored state, helmRevision int) (phase, int) {
	revision := helmRevision
	if stored.wasDeployed() {
		revision = max(revision, stored.Revision)
	}
	if revision == 0 {
		return installing, 1
	}
	return upgrading, revision + 1
}

func (p *Plan) events() (before, after chart.Event) {
	if p.next.Phase == installing {
		return chart.PreInstall, chart.PostInstall
	}
	return chart.PreUpgrade, chart.PostUpgrade
}

func (r *Release) lookup(ctx context.Context) func(kube.Ref) ([]*kube.Object, error) {
	return func(ref kube.Ref) (found []*kube.Object, err error) {
		err = r.Cluster.Each(ctx, ref, "", "", func(o *kube.Object) { found = append(found, o) })
		return found, err
	}
}

func (p *Plan) render(ctx context.Context, revision int, draws chart.Draws) (err error) {
	r := p.release
	p.Revision = revision
	p.rendered, err = r.Render(ctx, chart.Options{
		Release: chart.Release{Name: r.Name, Namespace: r.Namespace, Revision: revision}, Cluster: p.cluster, Draws: draws,
	})
	return err
}

// inOrder returns the objects, and how many of them go before the hooks.
func inOrder(rendered *chart.Rendered) (objects []*kube.Object, first int) {
	objects = slices.Clone(rendered.CRDs)
	var rest []*kube.Object
	for _, o := range rendered.Objects {
		if o.GetAPIVersion() == "v1" && o.GetKind() == "Namespace" || manifest.IsPullSecret(o) {
			objects = append(objects, o)
		} else {
			rest = append(rest, o)
		}
	}
	return append(objects, rest...), len(objects)
}

func (p *Plan) planObjects(ctx context.Context) error {
	r := p.release
	p.set = r.newSet()
	objects, first := inOrder(p.rendered)
	plan, err := r.Cluster.PlanApply(ctx, objects, p.set)
	if err != nil {
		return err
	}
	p.first, p.rest = plan.Split(first)
	p.prune, err = prune.PlanFor(ctx, r.Cluster, p.set, prune.Pruning{Delete: r.Prune})
	return err
}

// planNamespace leaves the namespace out of the release's objects, as Helm does: others may live there too.
func (p *Plan) planNamespace(ctx context.Context) error {
	r := p.release
	ref := kube.Ref{APIVersion: "v1", Kind: "Namespace", Name: r.Namespace}
	if p.stored.text != "" || slices.ContainsFunc(p.rendered.Objects, func(o *kube.Object) bool { return kube.RefOf(o) == ref }) {
		return nil
	}
	live, err := r.Cluster.Get(ctx, ref)
	switch {
	case live != nil, err != nil && !r.CreateNamespace: // a user may well have no right to read it
		return nil
	case err != nil:
		return err
	case !r.CreateNamespace:
		return fmt.Errorf("the namespace %s %w", r.Namespace, ErrNoNamespace)
	}
	p.namespace, err = r.Cluster.PlanApply(ctx, []*kube.Object{ref.Object()}, nil)
	return err
}
