package release

import (
	"context"
	"fmt"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/release/common"

	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/prune"
)

// PlanUninstall works out what it takes to remove the release. It needs no chart, and writes nothing.
func (r *Release) PlanUninstall(ctx context.Context) (*Plan, error) {
	r.Turn.mu.Lock()
	defer r.Turn.mu.Unlock()
	return r.planUninstall(ctx)
}

func (r *Release) planUninstall(ctx context.Context) (p *Plan, err error) {
	p = &Plan{release: r, set: r.newSet(apply.Revision{}), leased: r.Cluster.HasLease()}
	p.history, err = r.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	h := p.history
	if !h.isInstalled() && h.former == nil {
		return p, nil
	}
	if h.isHelms() && !r.Adopt && !r.TakeOver {
		return nil, fmt.Errorf("the release %s belongs to Helm. Uninstall it with helm, or set kube_take_over: [%s]", r, r.Name)
	}
	p.prune, err = prune.PlanFor(ctx, r.Cluster, p.set, prune.Pruning{Uninstall: true, Members: h.members()})
	if err != nil {
		return nil, err
	}
	p.work = uninstalling
	p.Summary = fmt.Sprintf("uninstalled the release %s", r)
	return p, p.planHooks(ctx, h.deleteHooks(), h.deleteEvents()...)
}

func (h *history) deleteHooks() []chart.Hook {
	if h.isInstalled() {
		return h.latest().hooks()
	}
	return h.former.deleteHooks()
}

// deleteEvents leaves out pre-delete once it has succeeded: what those hooks need may be gone by now.
func (h *history) deleteEvents() []chart.Event {
	begun := h.isInstalled() && h.latest().Info.Status == common.StatusUninstalling
	if begun || h.former != nil && h.former.Phase == "uninstalling" {
		return []chart.Event{chart.PostDelete}
	}
	return []chart.Event{chart.PreDelete, chart.PostDelete}
}

func (p *Plan) uninstall(ctx context.Context) error {
	hooks := p.history.deleteHooks()
	// The plan gets its parts back as they are begun, so that a failure reports no change that was not made.
	deletions := p.prune
	p.prune, p.Hooks = nil, nil
	if slices.Contains(p.history.deleteEvents(), chart.PreDelete) {
		if err := p.runHooks(ctx, hooks, chart.PreDelete); err != nil {
			return err
		}
		if err := p.markUninstalling(ctx); err != nil {
			return err
		}
	}
	p.prune = deletions
	if err := deletions.Prune(ctx); err != nil {
		return err
	}
	if err := p.runHooks(ctx, hooks, chart.PostDelete); err != nil {
		return err
	}
	if err := p.release.deleteFormer(ctx, p.history); err != nil {
		return err
	}
	return p.deleteRevisions(ctx)
}

func (p *Plan) markUninstalling(ctx context.Context) error {
	r, h := p.release, p.history
	if !h.isInstalled() {
		return nil
	}
	if h.hasStandIn() {
		if err := r.create(ctx, h.former.standIn); err != nil {
			return err
		}
	}
	// The revisions before it no longer count from here on, so it takes over their objects.
	latest := h.latest()
	if latest.state != nil {
		latest.state.Objects = h.members()
	}
	latest.Info.Deleted = time.Now()
	return r.update(ctx, latest, common.StatusUninstalling, "Deletion in progress")
}

// deleteRevisions takes the newest last, so that a run which dies leaves none that says it is deployed.
func (p *Plan) deleteRevisions(ctx context.Context) error {
	r := p.release
	if r.KeepHistory && p.history.isInstalled() {
		return r.update(ctx, p.history.latest(), common.StatusUninstalled, "Uninstallation complete")
	}
	secrets, err := listSecrets(ctx, r.Cluster.Client, r.Namespace, r.selector())
	if err != nil {
		return err
	}
	slices.SortFunc(secrets, byNumber)
	for _, ref := range refsOf(secrets) {
		if err := r.Cluster.DeleteNow(ctx, ref, false); err != nil {
			return err
		}
	}
	return nil
}
