package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// triggerPath is nil for an object without a trigger.
func triggerPath(o *Object) ([]string, error) {
	if o == nil || o.GetAnnotations()[triggerAnnotation] == "" {
		return nil, nil
	}
	path := strings.Split(o.GetAnnotations()[triggerAnnotation], ".")
	if _, ok := at(o.Object, path...).(bool); !ok {
		return nil, badDirective(o, triggerAnnotation, "the path of a field that the manifest sets to true or false")
	}
	return path, nil
}

// followTrigger takes the trigger out of the comparison: set or cleared, it is not a difference.
func followTrigger(desired *Object, live map[string]any) error {
	path, err := triggerPath(desired)
	if path == nil || live == nil {
		return err
	}
	return unstructured.SetNestedField(desired.Object, at(live, path...) == true, path...)
}

// fireTriggers sets the triggers of a manifest's existing objects if anything in it changes. Their
// operator may have to act on the other objects too, as on a ConfigMap that was made anew.
func fireTriggers(changes []*Change) {
	if !AnyChange(changes) {
		return
	}
	for _, change := range changes {
		path, _ := triggerPath(change.desired)
		if path == nil || change.foreign || change.live == nil || at(change.desired.Object, path...) == true {
			continue
		}
		change.after = change.after.DeepCopy()
		_ = unstructured.SetNestedField(change.desired.Object, true, path...)
		_ = unstructured.SetNestedField(change.after.Object, true, path...)
		if change.Action == Unchanged {
			change.Action = Configured
		}
	}
}
