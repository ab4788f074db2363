package release

import (
	"context"
	"fmt"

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
	p = &Plan{release: r, set: r.newSet()}
	p.stored, err = r.readState(ctx)
	if err != nil {
		return nil, err
	}
	helm, err := r.findHelm(ctx)
	if err != nil {
		return nil, err
	}
	if len(helm.secrets) > 0 {
		return nil, fmt.Errorf("the release %s belongs to Helm. Uninstall it with helm, or take it over first", r)
	}
	p.prune, err = prune.PlanFor(ctx, r.Cluster, p.set, prune.Pruning{Uninstall: true})
	if err != nil {
		return nil, err
	}
	if p.stored.text != "" || p.prune.Writes() {
		p.Summary = fmt.Sprintf("uninstalled the release %s", r)
	}
	return p, p.planHooks(ctx, p.stored.deleteHooks(), p.deleteEvents()...)
}

func (s state) deleteHooks() (hooks []chart.Hook) {
	for _, o := range s.DeleteHooks {
		hooks = append(hooks, chart.Hook{Object: o})
	}
	return hooks
}

// deleteEvents leaves out pre-delete once it has succeeded: what those hooks need may be gone by now.
func (p *Plan) deleteEvents() []chart.Event {
	if p.stored.Phase == uninstalling {
		return []chart.Event{chart.PostDelete}
	}
	return []chart.Event{chart.PreDelete, chart.PostDelete}
}

func (p *Plan) uninstall(ctx context.Context) error {
	r, hooks := p.release, p.stored.deleteHooks()
	// The plan gets its parts back as they are begun, so that a failure reports no change that was not made.
	deletions := p.prune
	p.prune, p.Hooks = nil, nil
	if p.stored.text != "" && p.stored.Phase != uninstalling {
		if err := p.runHooks(ctx, hooks, chart.PreDelete); err != nil {
			return err
		}
		p.next = p.stored
		p.next.Phase = uninstalling
		if err := r.writeState(ctx, p.next); err != nil {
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
	return r.Cluster.DeleteNow(ctx, r.stateRef(), true)
}
