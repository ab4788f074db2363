package release

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/release/common"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/record"
)

// A release of format 1 has no Secrets of Helm's. It has one Secret with its random values, and a record like a role's.

// former is a release of format 1.
type former struct {
	Version     int            `json:"version"`
	Phase       string         `json:"phase"`
	Revision    int            `json:"revision"`
	Draws       chart.Draws    `json:"draws"`
	HookDigest  string         `json:"hookDigest"`
	DeleteHooks []*kube.Object `json:"deleteHooks"`

	recorded []kube.Ref
	// stores names the record and the Secret, as far as they exist.
	stores []kube.Ref
	// standIn is its last revision in Helm's form, which is not stored yet. It is nil if none was installed whole.
	standIn *revision
}

func (r *Release) formerStateRef() kube.Ref { return secretRef(r.Namespace, "runner-release."+r.Name) }

func (r *Release) key() record.Key {
	return record.Key{Name: r.Name, ID: r.Namespace, Release: true, Namespace: r.Cluster.RecordNamespace}
}

// readFormer adds a release of format 1 to the history, if there is one. secret may be nil.
func (r *Release) readFormer(ctx context.Context, h *history, secret *kube.Object) error {
	stored, recorded, err := record.Read(ctx, r.Cluster.Client, r.key())
	if err != nil && (secret != nil || !apierrors.IsForbidden(err)) {
		return err
	}
	f := &former{recorded: recorded}
	if stored != nil {
		f.stores = append(f.stores, kube.RefOf(stored))
	}
	if secret != nil {
		f.stores = append(f.stores, kube.RefOf(secret))
		if err := f.decode(secret); err != nil {
			return err
		}
	}
	if f.stores == nil {
		return nil
	}
	h.former = f
	h.state.Draws = f.Draws
	if h.latest() != nil || f.Phase != "deployed" && f.Phase != "upgrading" {
		return nil
	}
	f.standIn, err = r.standInFor(ctx, f)
	h.recent = []*revision{f.standIn}
	return err
}

func (f *former) decode(secret *kube.Object) error {
	text, _ := base64.StdEncoding.DecodeString(kube.TextAt(secret.Object, "data", "release"))
	err := json.Unmarshal(text, f)
	if err := checkFormat(f.Version); err != nil {
		return fmt.Errorf("%s %w", kube.RefOf(secret), err)
	}
	if err != nil || f.Version != 1 {
		return fmt.Errorf("%s is damaged. Restore it; or delete it, and the next run installs anew, with new random values", kube.RefOf(secret))
	}
	return nil
}

// standInFor makes a revision from the live objects, so that an upgrade can be rolled back. Its chart and values are not known.
func (r *Release) standInFor(ctx context.Context, f *former) (*revision, error) {
	objects := make([]*kube.Object, len(f.recorded))
	set := &apply.Set{Key: r.key()}
	err := client.InParallel(f.recorded, func(i int, ref kube.Ref) error {
		live, err := r.Cluster.Get(ctx, ref)
		// A CRD may come from crds/, and must then be in no manifest.
		if live != nil && set.HasMember(live) && !ref.IsCRD() && !isShared(live) {
			objects[i] = apply.AsRecorded(live)
		}
		return err
	})
	objects = slices.DeleteFunc(objects, func(o *kube.Object) bool { return o == nil })
	unknown := &helmchart.Chart{Metadata: &helmchart.Metadata{APIVersion: helmchart.APIVersionV2, Name: "unknown", Version: "0.0.0"}}
	rev := r.newRevision(&history{}, f.Revision, chart.Stored{Chart: unknown}, common.StatusDeployed, "As found in the cluster")
	rendered := &chart.Rendered{Hooks: f.deleteHooks()}
	rev.Manifest = rendered.Manifest(objects)
	rev.Hooks = rendered.StoredHooks()
	rev.state = &state{Revision: f.Revision, Draws: f.Draws, Objects: refsOf(objects)}
	return rev, err
}

func (f *former) deleteHooks() (hooks []chart.Hook) {
	for _, o := range f.DeleteHooks {
		hooks = append(hooks, chart.Hook{Object: o})
	}
	return hooks
}

func (h *history) hasStandIn() bool { return h.former != nil && h.former.standIn != nil }

// planMove reports whether a release of format 1 is as its task wants it, and if so plans to move it over with no upgrade.
func (p *Plan) planMove(ctx context.Context) bool {
	f := p.history.former
	if f.Phase != "deployed" || f.HookDigest != formerHookDigest(p.rendered.Hooks) {
		return false
	}
	err := p.planObjects(ctx, apply.Revision{DoneJobs: jobsAmong(f.recorded)})
	if err != nil || slices.ContainsFunc(slices.Concat(p.first.Changes(), p.rest.Changes()), changesMoreThanOwner) {
		return false
	}
	p.work = moving
	p.Summary = fmt.Sprintf("brought the release %s into Helm's storage, as revision %d", p.release, p.Revision)
	return true
}

func changesMoreThanOwner(change *kube.Change) bool {
	if change.Action != kube.Configured {
		return change.Action.Changes()
	}
	return !isShared(change.Live) && !apply.SameButForOwner(change.Live, change.After)
}

// formerHookDigest leaves out the hooks that run only in a rollback, as format 1 does.
func formerHookDigest(hooks []chart.Hook) string {
	sum := sha256.New()
	for _, hook := range hooks {
		if hook.RunsAt(chart.PreInstall, chart.PostInstall, chart.PreUpgrade, chart.PostUpgrade, chart.PreDelete, chart.PostDelete) {
			_ = json.NewEncoder(sum).Encode(hook.Object.Object)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// move stores the revision last. A run that dies before then leaves a release of format 1, some of whose objects have Helm's marks.
func (p *Plan) move(ctx context.Context) error {
	r := p.release
	for _, part := range []*apply.Plan{p.first, p.rest} {
		if err := p.applyPart(ctx, part); err != nil {
			return err
		}
	}
	if err := p.prune.Prune(ctx); err != nil {
		return err
	}
	rev := r.newRevision(p.history, p.Revision, p.chart.Stored(), common.StatusDeployed, "Moved into Helm's storage")
	p.fill(rev, p, kube.Orphaned)
	if err := r.create(ctx, rev); err != nil {
		return err
	}
	p.current = rev
	return r.deleteFormer(ctx, p.history)
}

func (r *Release) deleteFormer(ctx context.Context, h *history) error {
	if h.former == nil {
		return nil
	}
	for _, ref := range h.former.stores {
		if err := r.Cluster.DeleteNow(ctx, ref, false); err != nil {
			return err
		}
	}
	return nil
}
