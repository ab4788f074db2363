package release

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"helm.sh/helm/v4/pkg/release/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"
	"helm.sh/helm/v4/pkg/storage"
	"helm.sh/helm/v4/pkg/storage/driver"

	"golang.org/x/sync/errgroup"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
)

// notSuperseded leaves out the revisions that are only kept to roll back to, which are most, and large.
const notSuperseded = ",status!=superseded"

// history is the part of a release's revisions that counts for the next.
type history struct {
	// recent holds the newest revision, and those before it back to the last that was deployed whole.
	recent []*revision
	// state is that of the newest revision, or else of runner's last.
	state state
	// former is nil unless there is a release of format 1.
	former *former
	// takenOver says that an older revision is runner's, though the helm program has since rolled back behind it.
	takenOver bool
	// stamp differs if anything has been stored since.
	stamp string
}

// latest is nil if there is no revision.
func (h *history) latest() *revision {
	if len(h.recent) == 0 {
		return nil
	}
	return h.recent[0]
}

func wasDeployed(rev *revision) bool {
	return rev.Info.Status == common.StatusDeployed || rev.Info.Status == common.StatusSuperseded
}

func isUninstalled(rev *revision) bool { return rev.Info.Status == common.StatusUninstalled }

// endsSearch reports whether the revisions before this one no longer matter.
func endsSearch(rev *revision) bool {
	return wasDeployed(rev) || isUninstalled(rev) || rev.Info.Status == common.StatusUninstalling
}

// deployed is the last revision that was installed whole; nil if the next is an install.
func (h *history) deployed() *revision {
	if i := slices.IndexFunc(h.recent, wasDeployed); i >= 0 {
		return h.recent[i]
	}
	return nil
}

func (h *history) isInstalled() bool { return h.latest() != nil && !isUninstalled(h.latest()) }

// isHelms reports whether only the helm program has worked on the release.
func (h *history) isHelms() bool {
	byRunner := func(rev *revision) bool { return rev.state != nil || rev.lastByRunner() > 0 }
	return h.isInstalled() && h.former == nil && !h.takenOver && !slices.ContainsFunc(h.recent, byRunner)
}

func (h *history) nextNumber() int {
	if h.latest() == nil {
		return 1
	}
	return h.latest().Version + 1
}

// members lists all objects that the release may have.
func (h *history) members() (refs []kube.Ref) {
	for _, rev := range h.recent {
		if !isUninstalled(rev) {
			refs = append(refs, rev.refs()...)
		}
	}
	if h.former != nil {
		refs = append(refs, h.former.recorded...)
	}
	return refs
}

// find returns an object as the newest revision has it that has it at all.
func (h *history) find(ref kube.Ref) *kube.Object {
	for _, rev := range h.recent {
		if !isUninstalled(rev) && contains(rev.refs(), ref) {
			return rev.find(ref)
		}
	}
	return nil
}

func (r *Release) selector() string { return "owner=helm,name=" + r.Name }

// readSecrets returns those of the revisions that are not superseded, and that of format 1.
func (r *Release) readSecrets(ctx context.Context) (revisions []*kube.Object, formerState *kube.Object, stamp string, err error) {
	var reading errgroup.Group
	reading.Go(func() (err error) {
		revisions, err = listSecrets(ctx, r.Cluster.Client, r.Namespace, r.selector()+notSuperseded)
		return err
	})
	reading.Go(func() (err error) {
		formerState, err = r.Cluster.Get(ctx, r.formerStateRef())
		return err
	})
	err = reading.Wait()
	for _, secret := range append(slices.Clone(revisions), formerState) {
		if secret != nil {
			stamp += fmt.Sprintln(secret.GetName(), secret.GetResourceVersion(), secret.GetLabels())
		}
	}
	return revisions, formerState, stamp, err
}

func (r *Release) readHistory(ctx context.Context) (*history, error) {
	secrets, formerState, stamp, err := r.readSecrets(ctx)
	if err != nil {
		return nil, err
	}
	h := &history{stamp: stamp}
	h.recent, err = recentOf(secrets)
	if err == nil && !slices.ContainsFunc(h.recent, endsSearch) {
		h.recent, err = r.readRecent(ctx) // a rollback that fails leaves no revision deployed
	}
	if err != nil {
		return nil, err
	}
	if formerState != nil || h.latest() == nil {
		if err := r.readFormer(ctx, h, formerState); err != nil {
			return nil, err
		}
	}
	if h.isHelms() {
		ours, err := listSecrets(ctx, r.Cluster.Client, r.Namespace, r.selector()+","+revisionLabel)
		h.takenOver = len(ours) > 0
		return h, err
	}
	return h, r.findState(ctx, h)
}

func (r *Release) readRecent(ctx context.Context) ([]*revision, error) {
	secrets, err := listSecrets(ctx, r.Cluster.Client, r.Namespace, r.selector())
	if err != nil {
		return nil, err
	}
	return recentOf(secrets)
}

func numberOf(secret *kube.Object) int {
	number, _ := strconv.Atoi(secret.GetLabels()["version"])
	return number
}

func byNumber(a, b *kube.Object) int { return numberOf(a) - numberOf(b) }

func recentOf(secrets []*kube.Object) (recent []*revision, err error) {
	slices.SortFunc(secrets, byNumber)
	for _, secret := range slices.Backward(secrets) {
		rev, err := decodeRevision(secret)
		if err != nil {
			return nil, err
		}
		recent = append(recent, rev)
		if endsSearch(rev) {
			break
		}
	}
	return recent, nil
}

// findState looks behind the revisions of the helm program, for the certificates and passwords that runner made.
func (r *Release) findState(ctx context.Context, h *history) error {
	rev := h.latest()
	if h.isInstalled() && rev.state == nil && rev.lastByRunner() > 0 {
		name := fmt.Sprintf("%s.%s.v%d", storage.HelmStorageType, r.Name, rev.lastByRunner())
		secret, err := r.Cluster.Get(ctx, secretRef(r.Namespace, name))
		if secret == nil {
			return err
		}
		rev, err = decodeRevision(secret)
		if err != nil {
			return err
		}
	}
	if h.isInstalled() && rev.state != nil {
		h.state = *rev.state
	}
	return nil
}

// newRevision starts the revision that follows the history.
func (r *Release) newRevision(h *history, number int, stored chart.Stored, status common.Status, description string) *revision {
	now := time.Now()
	rev := &revision{Release: &helmrelease.Release{
		Name: r.Name, Namespace: r.Namespace, Version: number, Chart: stored.Chart, Config: stored.Values, Labels: map[string]string{},
		Info:        &helmrelease.Info{FirstDeployed: now, LastDeployed: now, Status: status, Description: description},
		ApplyMethod: string(helmrelease.ApplyMethodServerSideApply),
	}}
	if h.isInstalled() {
		rev.Info.FirstDeployed = h.latest().Info.FirstDeployed
		maps.Copy(rev.Labels, h.latest().Labels)
	}
	rev.Labels[revisionLabel] = strconv.Itoa(number)
	return rev
}

// create stores a new revision, and deletes the oldest if there are too many.
func (r *Release) create(ctx context.Context, rev *revision) error {
	packed, err := rev.packed()
	if err != nil {
		return err
	}
	store := r.storage(ctx)
	if rev.Version > r.HistoryMax {
		store.MaxHistory = r.HistoryMax
	}
	err = store.Create(packed)
	if errors.Is(err, driver.ErrReleaseExists) {
		return fmt.Errorf("somebody else has just begun revision %d of the release %s. Try again when that is done", rev.Version, r)
	}
	return err
}

func (r *Release) update(ctx context.Context, rev *revision, status common.Status, description string) error {
	rev.SetStatus(status, description)
	packed, err := rev.packed()
	if err != nil {
		return err
	}
	return r.storage(ctx).Update(packed)
}

// closeInterrupted marks the revisions as failed that an earlier run has left pending.
func (r *Release) closeInterrupted(ctx context.Context, h *history) error {
	for _, rev := range h.recent {
		if !rev.Info.Status.IsPending() {
			continue
		}
		if err := r.update(ctx, rev, common.StatusFailed, "Interrupted"); err != nil {
			return err
		}
	}
	return nil
}

// markDeployed ends a revision. The one before it is superseded only then, so that a run which dies leaves one deployed.
func (r *Release) markDeployed(ctx context.Context, h *history, rev *revision, description string) error {
	if err := r.update(ctx, rev, common.StatusDeployed, description); err != nil {
		return err
	}
	before := h.deployed()
	if before == nil || before.Info.Status == common.StatusSuperseded {
		return nil
	}
	return r.update(ctx, before, common.StatusSuperseded, before.Info.Description)
}
