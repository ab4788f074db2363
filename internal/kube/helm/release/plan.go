package release

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/helm/chart"
)

// ErrNoNamespace says that the release's namespace is not there, or not yet.
var ErrNoNamespace = errors.New("does not exist. Set create_namespace = true, or make it first")

// PlanInstall works out what it takes to have the release as its chart says. It writes nothing.
func (r *Release) PlanInstall(ctx context.Context) (*Plan, error) {
	r.Turn.mu.Lock()
	defer r.Turn.mu.Unlock()
	return r.planInstall(ctx)
}

// planInstall first renders the deployed revision again, with its random values. Only if that changes something is there an upgrade.
func (r *Release) planInstall(ctx context.Context) (*Plan, error) {
	p, err := r.look(ctx)
	if err != nil {
		return nil, err
	}
	h := p.history
	if h.isHelms() && !r.Adopt && !r.TakeOver {
		return nil, fmt.Errorf("the release %s stands in the way: Helm owns it. To take it over, set kube_take_over: [%s]", r, r.Name)
	}
	p.chart, err = r.Configure(h.deployed().stored())
	if err != nil {
		return nil, err
	}
	// An error in this render may be one of the old revision only. If not, the next revision's has it too.
	if h.deployed() == nil || p.renderDeployed(ctx) != nil {
		return p, p.planRevision(ctx, h.state.Draws, nil)
	}
	if h.hasStandIn() && len(r.Rotate) == 0 && p.planMove(ctx) {
		return p, nil
	}
	var doneJobs map[string]bool
	if p.isUnaltered() {
		doneJobs = jobsAmong(h.deployed().refs())
		if p.isConverged(ctx, doneJobs) {
			return p, nil
		}
	}
	return p, p.planRevision(ctx, p.rendered.Draws.ForUpgrade(p.rendered.All()), doneJobs)
}

func (r *Release) look(ctx context.Context) (*Plan, error) {
	p := &Plan{release: r, leased: r.Cluster.HasLease()}
	var looking errgroup.Group
	looking.Go(func() (err error) {
		p.history, err = r.readHistory(ctx)
		return err
	})
	looking.Go(func() (err error) {
		p.cluster.KubeVersion, p.cluster.APIVersions, err = r.Cluster.Capabilities(ctx)
		return err
	})
	return p, looking.Wait()
}

// renderDeployed renders the task's chart and values as the deployed revision was rendered.
func (p *Plan) renderDeployed(ctx context.Context) error {
	deployed := p.history.deployed()
	p.Revision = deployed.Version
	if deployed.state != nil {
		p.reinstall = deployed.state.Reinstall
		return p.render(ctx, deployed.state.Revision, p.history.state.Draws)
	}
	if err := p.render(ctx, deployed.Version, p.history.state.Draws); err != nil {
		return err
	}
	recovered := p.rendered.Draws.Recovered(p.rendered.All(), append(hookObjects(deployed.hooks()), deployed.objects()...))
	if reflect.DeepEqual(recovered, p.rendered.Draws) {
		return nil
	}
	return p.render(ctx, deployed.Version, recovered)
}

// isUnaltered reports whether the chart, the values and all that they render are those of the deployed revision.
func (p *Plan) isUnaltered() bool {
	deployed := p.history.deployed()
	if !deployed.stored().SameAs(p.chart.Stored()) {
		return false
	}
	if deployed.state != nil {
		return deployed.state.Digest == p.rendered.Digest()
	}
	own := slices.DeleteFunc(slices.Clone(p.rendered.Objects), isShared)
	return sameObjects(own, deployed.objects()) && sameObjects(hookObjects(p.rendered.Hooks), hookObjects(deployed.hooks()))
}

// sameObjects does not mind the order, nor that an object stands twice.
func sameObjects(a, b []*kube.Object) bool {
	byRef := func(objects []*kube.Object) map[string]*kube.Object {
		found := map[string]*kube.Object{}
		for _, o := range objects {
			found[nameWithEvents(o)] = o
		}
		return found
	}
	return maps.EqualFunc(byRef(a), byRef(b), func(a, b *kube.Object) bool { return reflect.DeepEqual(a, b) })
}

func jobsAmong(refs []kube.Ref) map[string]bool {
	jobs := map[string]bool{}
	for _, ref := range refs {
		if ref.IsJob() {
			jobs[ref.Identity()] = true
		}
	}
	return jobs
}

// isConverged plans the objects of the deployed revision, and reports whether the cluster has them all as they are.
func (p *Plan) isConverged(ctx context.Context, doneJobs map[string]bool) bool {
	h := p.history
	takesOver := h.isHelms() && !p.release.Adopt
	if h.latest().Info.Status != common.StatusDeployed || takesOver || len(p.dueRotations()) > 0 {
		return false
	}
	err := p.planObjects(ctx, apply.Revision{Unaltered: true, DoneJobs: doneJobs})
	return err == nil && !kube.AnyChange(p.applied())
}

// planRevision plans an install or an upgrade.
func (p *Plan) planRevision(ctx context.Context, draws chart.Draws, doneJobs map[string]bool) error {
	r, h := p.release, p.history
	p.Revision = h.nextNumber()
	p.reinstall = h.deployed() == nil
	p.work = upgrading
	p.Summary = fmt.Sprintf("upgraded the release %s to revision %d", r, p.Revision)
	if p.reinstall {
		p.work = installing
		p.Summary = fmt.Sprintf("installed the release %s", r)
	}
	if err := p.checkValues(); err != nil {
		return err
	}
	if err := p.renderRotated(ctx, draws); err != nil {
		return err
	}
	before, after := p.events()
	if err := p.planHooks(ctx, p.rendered.Hooks, before, after); err != nil {
		return err
	}
	if err := p.planNamespace(ctx); err != nil {
		return err
	}
	if h.isInstalled() && h.latest().Info.Status.IsPending() {
		p.Warnings = append(p.Warnings, fmt.Sprintf("revision %d of the release %s was left %s, and counts as failed",
			h.latest().Version, r, h.latest().Info.Status))
	}
	revision := p.mayReplace()
	revision.DoneJobs = doneJobs
	revision.HookMayMakeRoom = p.runsPods(before)
	return p.planObjects(ctx, revision)
}

// mayReplace wants the user's word to name the revision, so that it is spent once it has been used.
func (p *Plan) mayReplace() apply.Revision {
	name, latest := p.release.Name, p.history.nextNumber()-1
	return apply.Revision{Replace: slices.Contains(p.release.Replace, replaceWord(name, latest)), ReplaceHint: replaceHint(name, latest)}
}

func replaceWord(name string, latest int) string { return fmt.Sprintf("%s@%d", name, latest) }

func replaceHint(name string, latest int) string {
	return "To allow that once, run with -e helm_replace=" + replaceWord(name, latest)
}

// checkValues names the values that somebody has given the helm program, and that the task lacks.
func (p *Plan) checkValues() error {
	r, h := p.release, p.history
	deployed := h.deployed()
	if deployed == nil || deployed.lastByRunner() == deployed.Version {
		return nil
	}
	lost := strings.Join(deployed.stored().ValuesLostIn(p.chart.Stored()), ", ")
	switch {
	case lost == "":
	case h.isHelms() && !r.DropValues:
		return fmt.Errorf("the release %s has values that the task lacks: %s. \"helm get values -n %s %s\" prints them. "+
			"Add them to the task; or set reuse_values to keep them, or reset_values to drop them", r, lost, r.Namespace, r.Name)
	default:
		p.LostValues = fmt.Sprintf("The task lacks values that the helm program gave revision %d of the release %s: %s", deployed.Version, r, lost)
	}
	return nil
}

func (p *Plan) events() (before, after chart.Event) {
	if p.work == installing {
		return chart.PreInstall, chart.PostInstall
	}
	return chart.PreUpgrade, chart.PostUpgrade
}

// planNamespace leaves the namespace out of the release's objects, as Helm does: others may live there too.
func (p *Plan) planNamespace(ctx context.Context) error {
	r := p.release
	ref := kube.NamespaceRef(r.Namespace)
	if p.history.latest() != nil || slices.Contains(refsOf(p.rendered.Objects), ref) {
		return nil
	}
	live, err := r.Cluster.Get(ctx, ref)
	switch {
	case live != nil, apierrors.IsForbidden(err): // a user may well have no right to read it
		return nil
	case err != nil:
		return err
	case !r.CreateNamespace:
		return fmt.Errorf("the namespace %s %w", r.Namespace, ErrNoNamespace)
	}
	p.namespace, err = r.Cluster.PlanApply(ctx, []*kube.Object{ref.Object()}, nil)
	return err
}
