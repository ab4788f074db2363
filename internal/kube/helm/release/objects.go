package release

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/directive"
	"github.com/runner/runner/internal/kube/manifest"
	"github.com/runner/runner/internal/kube/prune"
)

// isShared reports the pull secret that all roles and releases of a namespace use. It is no member of any release.
func isShared(o *kube.Object) bool {
	return kube.TextAt(o.Object, "metadata", "annotations", directive.Shared) == "true"
}

func goesFirst(o *kube.Object) bool {
	return kube.RefOf(o).IsCore("Namespace") || manifest.IsPullSecret(o)
}

// marked returns an object of the templates as it is applied.
func (r *Release) marked(o *kube.Object) *kube.Object {
	if isShared(o) {
		// No record lists it for the release, so this keeps a role from deleting it.
		return kube.WithMetadata(o, "annotations", "helm.sh/resource-policy", "keep")
	}
	return r.Ignoring(apply.Marked(o, r.Name, r.Namespace))
}

// inOrder returns the objects as they are applied, and how many of them go before the hooks.
func (p *Plan) inOrder() (objects []*kube.Object, first int) {
	var rest []*kube.Object
	for _, crd := range p.rendered.CRDs {
		objects = append(objects, p.release.Ignoring(crd))
	}
	for _, o := range p.rendered.Objects {
		if goesFirst(o) {
			objects = append(objects, p.release.marked(o))
		} else {
			rest = append(rest, p.release.marked(o))
		}
	}
	return append(objects, rest...), len(objects)
}

func (p *Plan) planObjects(ctx context.Context, revision apply.Revision) error {
	r := p.release
	p.set = r.newSet(revision)
	objects, first := p.inOrder()
	plan, err := r.Cluster.PlanApply(ctx, objects, p.set)
	if err != nil {
		return err
	}
	p.first, p.rest = plan.Split(first)
	members := p.history.members()
	if revision.Unaltered {
		members = slices.DeleteFunc(members, func(ref kube.Ref) bool { return contains(p.history.state.Lingering, ref) })
	}
	p.prune, err = prune.PlanFor(ctx, r.Cluster, p.set, prune.Pruning{Delete: r.Prune, Members: members})
	return err
}

func (p *Plan) applyPart(ctx context.Context, part *apply.Plan) error {
	if part == nil || len(part.Changes()) == 0 {
		return nil
	}
	return p.release.Cluster.Apply(ctx, part)
}

// fill gives a revision the render and its state. Of the objects that the chart has dropped, those with one of the
// given fates stay in the manifest: they are still the release's, and the helm program deletes only what it finds there.
func (p *Plan) fill(rev *revision, planned *Plan, staying ...kube.Action) {
	var borrowed []kube.Ref
	for _, change := range planned.applied() {
		if change.Borrowed {
			borrowed = append(borrowed, change.Ref)
		}
	}
	objects := slices.DeleteFunc(slices.Concat(p.rendered.Objects, p.lingering), func(o *kube.Object) bool {
		return isShared(o) || contains(borrowed, kube.RefOf(o))
	})
	for _, change := range planned.prune.Changes {
		if !slices.Contains(staying, change.Action) || contains(refsOf(objects), change.Ref) {
			continue
		}
		if orphan := p.history.find(change.Ref); orphan != nil {
			objects = append(objects, orphan)
		} else if recorded := apply.AsRecorded(change.Live); recorded != nil {
			objects = append(objects, recorded)
		}
	}
	rev.Manifest = p.rendered.Manifest(objects)
	rev.Hooks = p.rendered.StoredHooks()
	rev.Info.Notes = p.rendered.Notes
	rev.parsed = objects
	rev.state = &state{
		Revision: rev.Version, Reinstall: p.reinstall, Draws: p.rendered.Draws, Digest: p.rendered.Digest(),
		Objects: refsOf(objects), Lingering: refsOf(p.lingering), Rotated: p.release.Rotate,
	}
}

// tidy deletes the orphans of a release that needs no upgrade, and takes them out of its manifest.
func (p *Plan) tidy(ctx context.Context) error {
	r, rev := p.release, p.history.latest()
	if err := r.deleteFormer(ctx, p.history); err != nil {
		return err
	}
	if p.prune == nil || !p.prune.Writes() {
		return nil
	}
	if err := p.prune.Prune(ctx); err != nil || rev.state == nil {
		return err
	}
	var deleted []kube.Ref
	for _, change := range p.prune.Changes {
		if change.Action == kube.Deleted {
			deleted = append(deleted, change.Ref)
		}
	}
	objects := slices.DeleteFunc(slices.Clone(rev.objects()), func(o *kube.Object) bool { return contains(deleted, kube.RefOf(o)) })
	rev.Manifest = p.rendered.Manifest(objects)
	rev.state.Objects = refsOf(objects)
	return r.update(ctx, rev, rev.Info.Status, rev.Info.Description)
}
