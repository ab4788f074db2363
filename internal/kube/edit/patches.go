package edit

import (
	"context"
	"fmt"

	jsonpatch "github.com/evanphx/json-patch/v5"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/runner/runner/internal/kube"
)

func (e Edit) applyOperations(live, _ []byte) ([]byte, error) {
	patch, err := jsonpatch.DecodePatch(e.Operations)
	if err != nil {
		return nil, err
	}
	return patch.Apply(live)
}

func countField(ref kube.Ref) string {
	if ref.IsJob() {
		return "parallelism"
	}
	return "replicas"
}

// Replicas returns a workload's, or a Job's parallelism.
func Replicas(o *kube.Object) int {
	count, _ := kube.At(o.Object, "spec", countField(kube.RefOf(o))).(int64)
	return int(count)
}

// Scaling returns the edit that sets those.
func Scaling(ref kube.Ref, replicas int) Edit {
	o := ref.Object()
	o.Object["spec"] = map[string]any{countField(ref): int64(replicas)}
	return Edit{Object: o, Method: Scale}
}

// sendScale goes through the subresource, which may be all that the credentials allow. A Job has none.
func sendScale(ctx context.Context, change *Change, options metav1.PatchOptions) (*kube.Object, error) {
	field, count := countField(change.Ref), Replicas(change.desired)
	if kube.At(change.Live.Object, "spec", field) == nil {
		return nil, fmt.Errorf("it has no spec.%s, and cannot be scaled", field)
	}
	if count == Replicas(change.Live) {
		return change.Live, nil
	}
	patch := fmt.Appendf(nil, `{"spec": {%q: %d}}`, field, count)
	if change.Ref.IsJob() {
		return change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch, options)
	}
	if _, err := change.api.Patch(ctx, change.Ref.Name, types.MergePatchType, patch, options, "scale"); err != nil {
		return nil, err
	}
	if options.DryRun == nil {
		return change.api.Get(ctx, change.Ref.Name, metav1.GetOptions{})
	}
	after := change.Live.DeepCopy()
	return after, unstructured.SetNestedField(after.Object, int64(count), "spec", field)
}
