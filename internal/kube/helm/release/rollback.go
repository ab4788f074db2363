package release

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"helm.sh/helm/v4/pkg/release/common"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/prune"
)

// undo takes back a failed install or upgrade, and says what became of the release.
func (p *Plan) undo(ctx context.Context) (outcome string, err error) {
	if p.work == installing {
		return "The release was uninstalled again.", p.undoInstall(ctx)
	}
	target := p.history.deployed()
	return fmt.Sprintf("The release was rolled back to revision %d.", target.Version), p.rollBack(ctx, target)
}

// ownMembers leaves out the objects that the failed revision has adopted. They were there before it, and stay.
func (p *Plan) ownMembers() []kube.Ref {
	var adopted []kube.Ref
	for _, change := range p.applied() {
		if change.Existed() && !p.set.HasMember(change.Live) {
			adopted = append(adopted, change.Ref)
		}
	}
	return slices.DeleteFunc(slices.Clone(p.current.refs()), func(ref kube.Ref) bool { return contains(adopted, ref) })
}

func (p *Plan) undoInstall(ctx context.Context) (err error) {
	r := *p.release
	r.NoHooks = r.NoHooks || p.rest == nil // the delete hooks may need objects that were never applied
	removal := &Plan{release: &r, history: &history{recent: []*revision{p.current}}, set: r.newSet(apply.Revision{})}
	removal.prune, err = prune.PlanFor(ctx, r.Cluster, removal.set, prune.Pruning{Uninstall: true, Members: p.ownMembers()})
	if err != nil {
		return err
	}
	if err := removal.uninstall(ctx); err != nil {
		return err
	}
	p.current = nil
	p.history = &history{}
	return nil
}

// rollBack stores a copy of target as a new revision, and applies it, as helm rollback does.
func (p *Plan) rollBack(ctx context.Context, target *revision) error {
	r := p.release
	description := fmt.Sprintf("Rollback to %d", target.Version)
	rev := r.newRevision(p.history, p.Revision+1, target.stored(), common.StatusPendingRollback, description)
	rev.Manifest = target.Manifest
	rev.Hooks = target.Hooks
	rev.Info.Notes = target.Info.Notes
	rev.Info.RollbackRevision = target.Version
	rev.state = target.state
	if target.state == nil {
		rev.Labels = target.Labels // its values are still those that the helm program gave
	}
	if err := r.create(ctx, rev); err != nil {
		return err
	}
	members := p.ownMembers()
	p.current = rev
	if err := p.restore(ctx, target, members); err != nil {
		return errors.Join(err, r.markFailed(ctx, rev, "Rollback", err))
	}
	return r.markDeployed(ctx, p.history, rev, description)
}

// restore applies a revision's objects, and deletes the other members.
func (p *Plan) restore(ctx context.Context, target *revision, members []kube.Ref) error {
	r, hooks := p.release, target.hooks()
	if err := p.runHooks(ctx, hooks, chart.PreRollback); err != nil {
		return err
	}
	set := r.newSet(apply.Revision{DoneJobs: jobsAmong(target.refs()), Replace: p.set.Revision.Replace})
	var objects []*kube.Object
	for _, o := range chart.Distinct(target.objects(), r.Namespace) {
		objects = append(objects, r.marked(o))
	}
	var err error
	back := &Plan{release: r}
	back.rest, err = r.Cluster.PlanApply(ctx, objects, set)
	if err != nil {
		return err
	}
	if err := back.applyPart(ctx, back.rest); err != nil {
		return err
	}
	added, err := prune.PlanFor(ctx, r.Cluster, set, prune.Pruning{Delete: true, Members: members})
	if err != nil {
		return err
	}
	if err := added.Prune(ctx); err != nil {
		return err
	}
	if err := back.wait(ctx); err != nil {
		return err
	}
	return p.runHooks(ctx, hooks, chart.PostRollback)
}
