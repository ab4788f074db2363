// Package release installs, upgrades and uninstalls a chart: it decides which of these is due, runs the hooks around
// its objects, and stores each revision as Helm does, so that the helm program can list it, roll it back and go on from it.
package release

import (
	"context"
	"slices"
	"sync"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/prune"
	"github.com/runner/runner/internal/kube/wait"
)

// Release is one release on one cluster, as one task wants it.
type Release struct {
	Cluster         *apply.Applier
	Name, Namespace string
	// Configure gives the chart its values, some of which may be those of the previous revision.
	Configure func(previous chart.Stored) (*chart.Configured, error)
	// Render renders the chart, and does to its objects what the user's variables say.
	Render func(context.Context, *chart.Configured, chart.Options) (*chart.Rendered, error)
	// Ignoring returns an object with the fields marked that the task ignores.
	Ignoring func(*kube.Object) *kube.Object
	// Turn is shared by the tasks of a run that name this release.
	Turn *Turn

	// Adopt allows going on from a release that only the helm program has worked on. TakeOver also allows taking others' objects.
	Adopt, TakeOver bool
	// DropValues allows a take-over to lose values.
	DropValues bool
	// Replace holds NAME@REVISION for each release whose objects may be deleted and made again in the upgrade from that revision.
	Replace []string
	// Rotate maps SECRET/KEY to any text. When that changes, the password there is made anew.
	Rotate map[string]string
	// HistoryMax is how many revisions are kept; 0 keeps all. KeepHistory keeps them after an uninstall too.
	HistoryMax  int
	KeepHistory bool

	CreateNamespace, Prune, Wait, Atomic, NoHooks bool
}

// Turn lets one task at a time work on a release. The zero value is ready.
type Turn struct {
	mu sync.Mutex
	// set has the objects that were planned last.
	set *apply.Set
}

// work is what a plan does to the release as a whole.
type work int

const (
	// keeping leaves the revision as it is, though its orphans may go.
	keeping work = iota
	installing
	upgrading
	moving
	uninstalling
)

// Plan is what a task would do to a release and, after Apply, what it did.
type Plan struct {
	// Summary is empty when the release is neither installed, upgraded nor uninstalled, and after a failure.
	Summary  string
	Revision int
	// Hooks names the hooks that run, in order.
	Hooks    []string
	Warnings []string
	// LostValues is a sentence that names the values which the upgrade drops, if the helm program had set them.
	LostValues string

	release *Release
	work    work
	history *history
	// current is the revision that Apply has stored.
	current *revision

	// chart is nil for an uninstall.
	chart     *chart.Configured
	cluster   chart.Cluster
	reinstall bool
	// rotated holds the new passwords that lookup is to find.
	rotated  []rotation
	rendered *chart.Rendered
	// lingering holds the objects that the chart no longer rendered once they were there.
	lingering []*kube.Object

	set       *apply.Set
	namespace *apply.Plan
	// first holds crds/, Namespaces and pull secrets, which go before the hooks.
	first, rest *apply.Plan
	settled     []*kube.Change
	prune       *prune.Plan
	leased      bool
}

func (r *Release) String() string { return r.Namespace + "/" + r.Name }

// newSet starts the release's objects afresh.
func (r *Release) newSet(revision apply.Revision) *apply.Set {
	r.Cluster.Supersede(r.Turn.set)
	r.Turn.set = &apply.Set{Key: r.key(), TakeOver: r.TakeOver, Revision: revision}
	return r.Turn.set
}

// Changes lists the objects, with what happens to each.
func (p *Plan) Changes() []*kube.Change {
	changes := p.applied()
	if p.prune != nil {
		changes = append(changes, p.prune.Changes...)
	}
	return changes
}

func (p *Plan) applied() (changes []*kube.Change) {
	for _, part := range []*apply.Plan{p.namespace, p.first, p.rest} {
		if part != nil {
			changes = append(changes, part.Changes()...)
		}
	}
	for _, change := range p.settled {
		i := slices.IndexFunc(changes, func(earlier *kube.Change) bool { return earlier.Ref == change.Ref })
		if i < 0 {
			changes = append(changes, change)
		} else if changes[i].Action == kube.Unchanged {
			changes[i] = change
		}
	}
	return changes
}

// Writes reports whether the cluster differs after Apply.
func (p *Plan) Writes() bool {
	return p.work != keeping || p.history.former != nil || p.prune != nil && p.prune.Writes()
}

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
	if !p.Writes() {
		return p.wait(ctx)
	}
	p.release.Turn.mu.Lock()
	defer p.release.Turn.mu.Unlock()
	if err := p.refresh(ctx); err != nil {
		*p = Plan{release: p.release, history: &history{recent: p.history.recent}}
		return err
	}
	err := p.carryOut(ctx)
	if err != nil {
		p.Summary = ""
	}
	return err
}

// refresh takes the lease, and plans again if another host or run has got there first: its passwords are the ones that count.
func (p *Plan) refresh(ctx context.Context) error {
	r := p.release
	if err := r.Cluster.TakeLease(ctx); err != nil {
		return err
	}
	_, _, stamp, err := r.readSecrets(ctx)
	if err != nil {
		return err
	}
	metOtherRun := !p.leased && r.Cluster.WaitedForLease()
	if stamp == p.history.stamp && !metOtherRun {
		return nil
	}
	plan := r.planInstall
	if p.chart == nil {
		plan = r.planUninstall
	}
	again, err := plan(ctx)
	if err != nil {
		return err
	}
	*p = *again
	return nil
}

func (p *Plan) carryOut(ctx context.Context) error {
	var err error
	switch p.work {
	case installing, upgrading:
		return p.deploy(ctx)
	case uninstalling:
		return p.uninstall(ctx)
	case moving:
		err = p.move(ctx)
	case keeping:
		err = p.tidy(ctx)
	}
	if err != nil {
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
