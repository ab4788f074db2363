package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"helm.sh/helm/v4/pkg/chart/common"
	helmrelease "helm.sh/helm/v4/pkg/release/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
)

const (
	stateVersion = 2
	// stateFile is among the files of a revision's chart. So helm rollback copies it, and helm uninstall deletes it.
	stateFile = ".runner/state.json"
	// revisionLabel holds the number of the revision that runner wrote. The helm program carries labels on to its own revisions.
	revisionLabel = "runner.io/revision"
)

// state is what runner needs, besides what Helm stores, to render a revision's objects again.
type state struct {
	Version int `json:"version"`
	// Revision and Reinstall are what the templates saw. After a rollback, that is not the revision's own number.
	Revision  int         `json:"revision"`
	Reinstall bool        `json:"reinstall,omitempty"`
	Draws     chart.Draws `json:"draws"`
	// Digest is that of the render.
	Digest string `json:"digest"`
	// Objects lists the manifest's, to spare reading it.
	Objects []kube.Ref `json:"objects"`
	// Lingering are those that the chart no longer rendered as soon as they were there. They are no orphans until the next revision.
	Lingering []kube.Ref `json:"lingering,omitempty"`
	// Rotated is the task's rotate.
	Rotated map[string]string `json:"rotated,omitempty"`
}

// revision is one of Helm's release Secrets.
type revision struct {
	*helmrelease.Release
	// state is nil if the helm program has rendered it.
	state  *state
	parsed []*kube.Object
}

func isStateFile(file *common.File) bool { return file != nil && file.Name == stateFile }

func (rev *revision) readState() error {
	if rev.Chart == nil {
		return nil
	}
	i := slices.IndexFunc(rev.Chart.Files, isStateFile)
	if i < 0 {
		return nil
	}
	rev.state = &state{}
	err := json.Unmarshal(rev.Chart.Files[i].Data, rev.state)
	if err := checkFormat(rev.state.Version); err != nil {
		return err
	}
	if err != nil {
		return errors.New("is damaged. Restore it; or delete it, and the release goes on from the revision before")
	}
	return nil
}

func checkFormat(version int) error {
	if version > stateVersion {
		return fmt.Errorf("has format %d, and this runner reads formats 1 and %d. Use a newer runner", version, stateVersion)
	}
	return nil
}

// packed returns the revision as it is to be stored.
func (rev *revision) packed() (*helmrelease.Release, error) {
	if rev.state == nil {
		return rev.Release, nil
	}
	rev.state.Version = stateVersion
	text, err := json.Marshal(rev.state)
	withState := *rev.Chart
	withState.Files = []*common.File{{Name: stateFile, Data: text}}
	rev.Chart = &withState
	return rev.Release, err
}

// lastByRunner is 0 if runner has written none of the revisions that this one comes from.
func (rev *revision) lastByRunner() int {
	number, _ := strconv.Atoi(rev.Labels[revisionLabel])
	return number
}

// stored is the zero value for no revision.
func (rev *revision) stored() chart.Stored {
	if rev == nil {
		return chart.Stored{}
	}
	return chart.Stored{Chart: rev.Chart, Values: rev.Config}
}

func (rev *revision) objects() []*kube.Object {
	if rev.parsed == nil {
		rev.parsed = chart.ObjectsOf(rev.Manifest, rev.Namespace)
	}
	return rev.parsed
}

func (rev *revision) hooks() []chart.Hook {
	if rev == nil {
		return nil
	}
	return chart.HooksOf(rev.Hooks, rev.Namespace)
}

func (rev *revision) refs() []kube.Ref {
	if rev.state != nil {
		return rev.state.Objects
	}
	return refsOf(rev.objects())
}

// find returns the manifest's object, or nil. One of a kind that has no namespaces may stand there with one.
func (rev *revision) find(ref kube.Ref) *kube.Object {
	for _, o := range rev.objects() {
		if isSame(kube.RefOf(o), ref) {
			return o
		}
	}
	return nil
}

func isSame(a, b kube.Ref) bool {
	return a.Name == b.Name && a.GroupKind() == b.GroupKind() && (a.Namespace == b.Namespace || a.Namespace == "" || b.Namespace == "")
}

func contains(refs []kube.Ref, ref kube.Ref) bool {
	return slices.ContainsFunc(refs, func(other kube.Ref) bool { return isSame(other, ref) })
}

func refsOf(objects []*kube.Object) (refs []kube.Ref) {
	for _, o := range objects {
		refs = append(refs, kube.RefOf(o))
	}
	return refs
}
