package directive

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
)

// TriggerPath is nil for an object without a trigger.
func TriggerPath(o *kube.Object) ([]string, error) {
	if o == nil || o.GetAnnotations()[triggerAnnotation] == "" {
		return nil, nil
	}
	path := strings.Split(o.GetAnnotations()[triggerAnnotation], ".")
	if _, ok := kube.At(o.Object, path...).(bool); !ok {
		return nil, badDirective(o, triggerAnnotation, "the path of a field that the manifest sets to true or false")
	}
	return path, nil
}

// followTrigger takes the trigger out of the comparison: set or cleared, it is not a difference.
func followTrigger(desired *kube.Object, live map[string]any) error {
	path, err := TriggerPath(desired)
	if path == nil || live == nil {
		return err
	}
	return unstructured.SetNestedField(desired.Object, kube.At(live, path...) == true, path...)
}
