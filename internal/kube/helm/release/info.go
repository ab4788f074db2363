package release

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/record"
)

// Info is what helm list and helm get say of a revision.
type Info struct {
	Name, Namespace string
	Revision        int
	Status          string
	Updated         time.Time
	chart.Stored
	Notes string

	revision *revision
}

func (rev *revision) info() *Info {
	if rev == nil {
		return nil
	}
	return &Info{
		Name: rev.Name, Namespace: rev.Namespace, Revision: rev.Version, Status: rev.Info.Status.String(), Updated: rev.Info.LastDeployed,
		Stored: rev.stored(), Notes: rev.Info.Notes, revision: rev,
	}
}

// Objects reads the revision's manifest.
func (i *Info) Objects() []*kube.Object { return i.revision.objects() }

// Hooks reads the revision's hooks, but for its tests.
func (i *Info) Hooks() []*kube.Object { return hookObjects(i.revision.hooks()) }

// Latest returns the newest revision, or nil.
func (r *Release) Latest(ctx context.Context) (*Info, error) {
	h, err := r.readHistory(ctx)
	if err != nil {
		return nil, err
	}
	return h.latest().info(), nil
}

// Before returns the newest revision that the plan has found, or nil.
func (p *Plan) Before() *Info { return p.history.latest().info() }

// After returns the newest revision once the plan is carried out, or nil.
func (p *Plan) After() *Info {
	switch {
	case p.current != nil:
		return p.current.info()
	case p.work == uninstalling && p.Summary != "":
		return nil
	case p.Summary != "":
		return p.release.newRevision(p.history, p.Revision, p.chart.Stored(), common.StatusDeployed, "").info()
	}
	return p.Before()
}

// Chart returns the chart that the plan installs; nil for an uninstall.
func (p *Plan) Chart() *chart.Configured { return p.chart }

// HookChanges lists the hooks that the next revision has, and the deployed one has not or has otherwise.
func (p *Plan) HookChanges() (changes []*kube.Change) {
	if p.work != installing && p.work != upgrading || p.release.NoHooks {
		return nil
	}
	before := map[string]*kube.Object{}
	for _, hook := range p.history.deployed().hooks() {
		before[nameWithEvents(hook.Object)] = hook.Object
	}
	for _, hook := range p.rendered.Hooks {
		old := before[nameWithEvents(hook.Object)]
		delete(before, nameWithEvents(hook.Object))
		if !reflect.DeepEqual(old, hook.Object) {
			changes = append(changes, &kube.Change{Ref: kube.RefOf(hook.Object), Action: kube.Configured, Live: old, After: hook.Object})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		changes = append(changes, &kube.Change{Ref: kube.RefOf(before[name]), Action: kube.Deleted, Live: before[name]})
	}
	return changes
}

// Health is how a release is doing.
type Health struct {
	*Info
	Objects int
	// Problems has a line for a revision that is not deployed, and for each object that is missing or not ready.
	Problems []string
}

// Examine judges the releases that runner has worked on: in all namespaces or, if that is forbidden, in the context's own.
func Examine(ctx context.Context, c *client.Client) (all []Health, err error) {
	const selector = "owner=helm," + revisionLabel + notSuperseded
	secrets, err := listSecrets(ctx, c, "", selector)
	if apierrors.IsForbidden(err) {
		secrets, err = listSecrets(ctx, c, c.Namespace(), selector)
	}
	if err != nil {
		return nil, err
	}
	newest := map[string]*kube.Object{}
	slices.SortFunc(secrets, byNumber)
	for _, secret := range secrets {
		newest[secret.GetNamespace()+"/"+secret.GetLabels()["name"]] = secret
	}
	for _, name := range slices.Sorted(maps.Keys(newest)) {
		if newest[name].GetLabels()["status"] == common.StatusUninstalled.String() {
			continue
		}
		health, err := examine(ctx, c, newest[name])
		if err != nil {
			return nil, err
		}
		all = append(all, health)
	}
	return all, nil
}

func examine(ctx context.Context, c *client.Client, secret *kube.Object) (Health, error) {
	rev, damage := decodeRevision(secret)
	if damage != nil {
		info := &Info{Name: secret.GetLabels()["name"], Namespace: secret.GetNamespace(), Revision: numberOf(secret), Status: "unknown"}
		return Health{Info: info, Problems: []string{damage.Error()}}, nil
	}
	health := Health{Info: rev.info(), Objects: len(rev.refs())}
	if rev.Info.Status != common.StatusDeployed {
		health.Problems = []string{fmt.Sprintf("its last revision, %d, is in the state %s", rev.Version, rev.Info.Status)}
	}
	// A Job may be gone because its time to live is over.
	troubles, err := record.Troubles(ctx, c, rev.refs(), kube.Ref.IsJob)
	health.Problems = append(health.Problems, troubles...)
	return health, err
}
