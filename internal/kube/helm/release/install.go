package release

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"helm.sh/helm/v4/pkg/release/common"

	"github.com/runner/runner/internal/kube"
)

// deploy installs or upgrades. The revision says "deployed" only after the last step, so the next run repeats one that failed or died.
func (p *Plan) deploy(ctx context.Context) error {
	// The plan gets its parts back as they are begun, so that a failure reports no change that was not made.
	planned := *p
	p.first, p.rest, p.prune, p.Hooks = nil, nil, nil, nil
	if err := p.begin(ctx, &planned); err != nil {
		return err
	}
	if err := p.runSteps(ctx, &planned); err != nil {
		return p.fail(ctx, err)
	}
	p.fill(p.current, p, kube.Orphaned, kube.Kept)
	return p.release.markDeployed(ctx, p.history, p.current, p.title()+" complete")
}

func (p *Plan) title() string {
	if p.work == installing {
		return "Install"
	}
	return "Upgrade"
}

// begin writes what the first hook may need, and the revision, so that a run that dies loses no object and no password.
func (p *Plan) begin(ctx context.Context, planned *Plan) error {
	r, h := p.release, p.history
	if err := p.applyPart(ctx, p.namespace); err != nil {
		return err
	}
	p.first = planned.first
	if err := p.applyPart(ctx, p.first); err != nil {
		return err
	}
	if h.hasStandIn() {
		if err := r.create(ctx, h.former.standIn); err != nil {
			return err
		}
	}
	if err := r.closeInterrupted(ctx, h); err != nil {
		return err
	}
	status := common.StatusPendingUpgrade
	if p.work == installing {
		status = common.StatusPendingInstall
	}
	rev := r.newRevision(h, p.Revision, p.chart.Stored(), status, p.title()+" underway")
	p.fill(rev, planned, kube.Orphaned, kube.Kept, kube.Deleted)
	if err := r.create(ctx, rev); err != nil {
		return err
	}
	p.current = rev
	return r.deleteFormer(ctx, h)
}

func (p *Plan) runSteps(ctx context.Context, planned *Plan) error {
	before, after := p.events()
	if err := p.runHooks(ctx, p.rendered.Hooks, before); err != nil {
		return err
	}
	if err := p.planAfterHooks(ctx, planned); err != nil {
		return err
	}
	p.rest = planned.rest
	if err := p.applyPart(ctx, p.rest); err != nil {
		return err
	}
	p.prune = planned.prune
	if err := p.prune.Prune(ctx); err != nil {
		return err
	}
	if err := p.wait(ctx); err != nil {
		return err
	}
	if err := p.runHooks(ctx, p.rendered.Hooks, after); err != nil {
		return err
	}
	return p.settle(ctx)
}

// planAfterHooks looks at the objects again if a hook's pod may have changed or deleted some.
func (p *Plan) planAfterHooks(ctx context.Context, planned *Plan) error {
	revision := p.set.Revision
	if !revision.HookMayMakeRoom || p.release.Cluster.InCheckMode() {
		return nil
	}
	revision.HookMayMakeRoom = false
	// This revision is stored by now, so it is the one that the next run's word must name.
	revision.ReplaceHint = replaceHint(p.release.Name, p.Revision)
	if p.release.Atomic {
		revision.ReplaceHint = replaceHint(p.release.Name, p.Revision+1)
	}
	err := planned.planObjects(ctx, revision)
	p.set = planned.set
	return err
}

// settle is for a chart that asks the cluster about its own objects, and so renders otherwise once they are there.
// What the next run would change is changed now.
func (p *Plan) settle(ctx context.Context) error {
	r, applied := p.release, p.rendered
	isServed := func(kind string) bool { return slices.Contains(p.cluster.APIVersions, kind) }
	newKinds := slices.DeleteFunc(kube.ServedBy(slices.Concat(applied.Objects, hookObjects(applied.Hooks))), isServed)
	if r.Cluster.InCheckMode() || !applied.LookedUp && len(newKinds) == 0 {
		return nil
	}
	p.cluster.APIVersions = slices.Concat(p.cluster.APIVersions, newKinds)
	if err := p.render(ctx, p.Revision, applied.Draws); err != nil {
		return err
	}
	if sameObjects(applied.Objects, p.rendered.Objects) {
		return nil
	}
	rendered := refsOf(p.rendered.Objects)
	p.lingering = slices.DeleteFunc(slices.Clone(applied.Objects), func(o *kube.Object) bool { return contains(rendered, kube.RefOf(o)) })
	r.Cluster.Supersede(p.set)
	objects, _ := p.inOrder()
	plan, err := r.Cluster.PlanApply(ctx, objects, p.set)
	if err != nil {
		return err
	}
	p.fill(p.current, p, kube.Orphaned, kube.Kept)
	if err := r.update(ctx, p.current, p.current.Info.Status, p.current.Info.Description); err != nil {
		return err
	}
	err = r.Cluster.Apply(ctx, plan)
	p.settled = plan.Changes()
	if err != nil {
		return err
	}
	return p.wait(ctx)
}

// fail stores the failure and, with atomic, undoes the revision. An interrupted run only stores it.
func (p *Plan) fail(ctx context.Context, cause error) error {
	r := p.release
	if r.Cluster.InCheckMode() {
		return cause
	}
	failure := fmt.Errorf("the %s of the release %s failed, as revision %d: %w", strings.ToLower(p.title()), r, p.Revision, cause)
	if err := r.markFailed(ctx, p.current, p.title(), cause); err != nil {
		return errors.Join(failure, err)
	}
	if !r.Atomic || ctx.Err() != nil {
		return failure
	}
	outcome, err := p.undo(ctx)
	if err != nil {
		return fmt.Errorf("%w\nUndoing it failed too: %w", failure, err)
	}
	return fmt.Errorf("%w\n%s", failure, outcome)
}

func (r *Release) markFailed(ctx context.Context, rev *revision, title string, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer cancel()
	reason, _, _ := strings.Cut(cause.Error(), "\n")
	return r.update(ctx, rev, common.StatusFailed, title+" failed: "+reason)
}
