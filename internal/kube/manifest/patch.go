package manifest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/runner/runner/internal/kube"
)

// Patch changes the objects that match its target. Empty parts of the target match anything.
type Patch struct {
	Group, Kind, Namespace, Name string
	// Text is YAML or JSON: a list of JSON patch operations, or a map to merge.
	Text string
}

func (p Patch) String() string {
	return kube.Ref{Kind: p.Kind, Namespace: p.Namespace, Name: p.Name}.String()
}

// Matches reports whether the patch is meant for o.
func (p Patch) Matches(o *kube.Object) bool {
	fits := func(want, have string) bool { return want == "" || want == have }
	return fits(p.Group, kube.RefOf(o).GroupKind().Group) && fits(p.Kind, o.GetKind()) && fits(p.Namespace, o.GetNamespace()) &&
		fits(p.Name, o.GetName())
}

// Apply returns the patched object. Images that the patch brought in are passed through image.
func (p Patch) Apply(o *kube.Object, image func(string) (string, error)) (*kube.Object, error) {
	patched, err := p.merge(o)
	var objects []*kube.Object
	if err == nil {
		objects, err = Parse(patched)
	}
	if err != nil || len(objects) != 1 {
		return nil, fmt.Errorf("the patch in kube_patches does not apply to %s: %w", kube.RefOf(o),
			cmp.Or(err, errors.New("it leaves no object")))
	}
	before := map[string]bool{}
	kube.WalkStrings(o.DeepCopy().Object, func(_ map[string]any, _, text string) string {
		before[text] = true
		return text
	})
	kube.WalkStrings(objects[0].Object, func(_ map[string]any, key, text string) string {
		if (key == "image" || key == "initContainerImage") && !before[text] && err == nil {
			text, err = image(text)
		}
		return text
	})
	return objects[0], err
}

func (p Patch) merge(o *kube.Object) ([]byte, error) {
	data, errText := kube.Decode([]byte(p.Text))
	patch, errPatch := json.Marshal(data)
	original, errObject := o.MarshalJSON()
	if err := errors.Join(errText, errPatch, errObject); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(patch, []byte("[")) {
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, err
		}
		return operations.Apply(original)
	}
	// Only built-in kinds say how their lists merge.
	if typed, err := scheme.Scheme.New(o.GroupVersionKind()); err == nil {
		return strategicpatch.StrategicMergePatch(original, patch, typed)
	}
	return jsonpatch.MergePatch(original, patch)
}
