// Package release installs, upgrades and uninstalls a chart: it decides which of these is due, runs the hooks around
// its objects, and stores what the next run needs to render the same objects again.
package release

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/prune"
	"github.com/runner/runner/internal/kube/record"
	"github.com/runner/runner/internal/kube/wait"
)

// Release is one release on one cluster, as one task wants it.
type Release struct {
	Cluster         *apply.Applier
	Name, Namespace string
	// Render renders the chart, and does to its objects what the user's variables say.
	Render func(context.Context, chart.Options) (*chart.Rendered, error)
	// Turn is shared by the tasks of a run that name this release.
	Turn *Turn

	CreateNamespace, TakeOver, Prune, Wait, NoHooks bool
}

// Turn lets one task at a time work on a release. The zero value is ready.
type Turn struct {
	mu sync.Mutex
	// set has the objects that were planned last.
	set *apply.Set
}

// Plan is what a task would do to a release and, after Apply, what it did.
type Plan struct {
	// Summary is empty when the release is neither installed, upgraded nor uninstalled.
	Summary  string
	Revision int
	// Hooks names the hooks that run, in order.
	Hooks    []string
	Warnings []string

	release *Release
	stored  state
	// next is stored before the first hook or object is written.
	next      state
	rendered  *chart.Rendered
	cluster   chart.Cluster
	set       *apply.Set
	namespace *apply.Plan
	// first holds crds/, Namespaces and pull secrets, which go before the hooks.
	first, rest *apply.Plan
	settled     []*kube.Change
	prune       *prune.Plan
	helm        helmRecords
}

func (r *Release) String() string { return r.Namespace + "/" + r.Name }

// newSet starts the release's objects afresh.
func (r *Release) newSet() *apply.Set {
	r.Cluster.Supersede(r.Turn.set)
	key := record.Key{Name: r.Name, ID: r.Namespace, Release: true, Namespace: r.Cluster.RecordNamespace}
	r.Turn.set = &apply.Set{Key: key, TakeOver: r.TakeOver}
	return r.Turn.set
}

// Changes lists the objects, with what happens to each.
func (p *Plan) Changes() (changes []*kube.Change) {
	for _, part := range []*apply.Plan{p.namespace, p.first, p.rest} {
		if part != nil {
			changes = append(changes, part.Changes()...)
		}
	}
	for _, change := range p.settled {
		switch i := slices.IndexFunc(changes, func(earlier *kube.Change) bool { return earlier.Ref == change.Ref }); {
		case i < 0:
			changes = append(changes, change)
		case changes[i].Action == kube.Unchanged:
			changes[i] = change
		}
	}
	if p.prune != nil {
		changes = append(changes, p.prune.Changes...)
	}
	return append(changes, p.helm.secrets...)
}

// Writes reports whether the cluster differs after Apply.
func (p *Plan) Writes() bool { return p.Summary != "" || p.prune != nil && p.prune.Writes() }

// Waits reports whether Apply has objects to wait for, even if it writes nothing.
func (p *Plan) Waits() bool { return p.release.Wait && len(p.Unready()) > 0 }

// Unready returns the objects that were not ready when last seen.
func (p *Plan) Unready() []kube.Ref {
	if p.rest == nil {
		return nil
	}
	return wait.Unready(slices.Concat(p.rest.Changes(), p.settled))
}

// Apply carries the plan out. In check mode, it only predicts.
func (p *Plan) Apply(ctx context.Context) error {
	r := p.release
	if !p.Writes() {
		return p.wait(ctx)
	}
	r.Turn.mu.Lock()
	defer r.Turn.mu.Unlock()
	if err := r.Cluster.TakeLease(ctx); err != nil {
		return err
	}
	// Another host or another run may have got there first, and its passwords are the ones that count.
	stored, err := r.readState(ctx)
	if err != nil {
		return err
	}
	if stored.text != p.stored.text {
		plan := r.planInstall
		if p.rendered == nil {
			plan = r.planUninstall
		}
		again, err := plan(ctx)
		if err != nil {
			return err
		}
		*p = *again
	}
	switch {
	case !p.Writes():
		return p.wait(ctx)
	case p.rendered == nil:
		return p.uninstall(ctx)
	case p.Summary != "":
		return p.install(ctx)
	}
	if err := p.prune.Prune(ctx); err != nil {
		return err
	}
	return p.wait(ctx)
}

func (p *Plan) wait(ctx context.Context) error {
	if !p.Waits() || p.release.Cluster.InCheckMode() {
		return nil
	}
	return wait.Ready(ctx, p.release.Cluster.Client, p.Unready())
}

func (r *Release) ownedByHelm() error {
	return fmt.Errorf("the release %s stands in the way: Helm owns it. To take it over, set kube_take_over: [%s]", r, r.Name)
}
