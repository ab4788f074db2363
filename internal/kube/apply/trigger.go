package apply

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
)

// fireTriggers sets the triggers of a manifest's existing objects if anything in it changes. Their
// operator may have to act on the other objects too, as on a ConfigMap that was made anew.
func fireTriggers(changes []*objectChange) {
	if !kube.AnyChange(exported(changes)) {
		return
	}
	for _, change := range changes {
		path, _ := directive.TriggerPath(change.desired)
		if path == nil || change.leftToOwner || change.Live == nil || kube.At(change.desired.Object, path...) == true {
			continue
		}
		change.After = change.After.DeepCopy()
		_ = unstructured.SetNestedField(change.desired.Object, true, path...)
		_ = unstructured.SetNestedField(change.After.Object, true, path...)
		if change.Action == kube.Unchanged {
			change.Action = kube.Configured
		}
	}
}
