package release

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
)

const stateVersion = 1

// phase is how far a release has got.
type phase string

const (
	installing   phase = "installing"
	upgrading    phase = "upgrading"
	deployed     phase = "deployed"
	uninstalling phase = "uninstalling"
)

// state is a Secret in the release's namespace, so that it goes when the namespace does. The list of objects is in the release's record.
type state struct {
	Version  int         `json:"version"`
	Phase    phase       `json:"phase"`
	Revision int         `json:"revision"`
	Draws    chart.Draws `json:"draws"`
	// HookDigest tells when only a hook has changed.
	HookDigest string `json:"hookDigest"`
	// DeleteHooks are kept since an uninstall has no chart.
	DeleteHooks []*kube.Object `json:"deleteHooks"`

	// text is the state as it was read; empty when there is none.
	text string
}

// wasDeployed reports whether some revision has been installed whole.
func (s state) wasDeployed() bool { return s.Phase == deployed || s.Phase == upgrading }

func (r *Release) stateRef() kube.Ref {
	return kube.Ref{APIVersion: "v1", Kind: "Secret", Namespace: r.Namespace, Name: "runner-release." + r.Name}
}

func (r *Release) readState(ctx context.Context) (s state, err error) {
	secret, err := r.Cluster.Get(ctx, r.stateRef())
	if secret == nil || err != nil {
		return s, err
	}
	return decodeState(secret)
}

func decodeState(secret *kube.Object) (s state, err error) {
	s.text, _, _ = unstructured.NestedString(secret.Object, "data", "release")
	text, _ := base64.StdEncoding.DecodeString(s.text)
	err = json.Unmarshal(text, &s)
	if s.Version > stateVersion {
		return s, fmt.Errorf("%s has format %d, and this runner reads format %d. Use a newer runner", kube.RefOf(secret), s.Version, stateVersion)
	}
	if err != nil || s.Version < 1 {
		return s, fmt.Errorf("%s is damaged. Restore it; or delete it, and the next run installs anew, with new random values",
			kube.RefOf(secret))
	}
	return s, nil
}

func (r *Release) writeState(ctx context.Context, s state) error {
	s.Version = stateVersion
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	secret := r.stateRef().Object()
	secret.Object["type"] = "runner.io/release"
	secret.Object["data"] = map[string]any{"release": base64.StdEncoding.EncodeToString(text)}
	return r.applyAlone(ctx, secret)
}

// take notes what the next run needs of a render.
func (s *state) take(rendered *chart.Rendered) {
	s.Draws, s.HookDigest, s.DeleteHooks = rendered.Draws, hookDigest(rendered.Hooks), nil
	for _, hook := range rendered.Hooks {
		if hook.RunsAt(chart.PreDelete, chart.PostDelete) {
			s.DeleteHooks = append(s.DeleteHooks, hook.Object)
		}
	}
}

func hookDigest(hooks []chart.Hook) string {
	sum := sha256.New()
	for _, hook := range hooks {
		_ = json.NewEncoder(sum).Encode(hook.Object.Object)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// applyAlone applies an object that is no member of the release.
func (r *Release) applyAlone(ctx context.Context, o *kube.Object) error {
	plan, err := r.Cluster.PlanApply(ctx, []*kube.Object{o}, nil)
	if err != nil {
		return err
	}
	return r.Cluster.Apply(ctx, plan)
}
