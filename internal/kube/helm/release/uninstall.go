package release

import (
	"context"
	"fmt"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/chart"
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
	if helm, err := r.findHelm(ctx); err != nil {
		return nil, err
	} else if len(helm.secrets) > 0 {
		return nil, fmt.Errorf("the release %s belongs to Helm. Uninstall it with helm, or take it over first", r)
	}
	p.prune, err = r.Client.PlanPrune(ctx, p.set, kube.Pruning{Uninstall: true})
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
	r, hooks, prune := p.release, p.stored.deleteHooks(), p.prune
	p.prune, p.Hooks = nil, nil
	return inTurn(
		func() error {
			if p.stored.text == "" || p.stored.Phase == uninstalling {
				return nil
			}
			p.next = p.stored
			p.next.Phase = uninstalling
			return inTurn(func() error { return p.runHooks(ctx, hooks, chart.PreDelete) }, func() error { return r.writeState(ctx, p.next) })
		},
		func() error { p.prune = prune; return prune.Prune(ctx) },
		func() error { return p.runHooks(ctx, hooks, chart.PostDelete) },
		func() error { return r.deleteAlone(ctx, r.stateRef()) },
	)
}
