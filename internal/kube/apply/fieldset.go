package apply

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
)

// fieldSet is a manager's fields, in the FieldsV1 form: "f:name", "k:{keys}", "v:value" and ".".
type fieldSet = map[string]any

// managed returns the union of the fields of the chosen managers, or nil when there is none.
func managed(live *kube.Object, choose func(metav1.ManagedFieldsEntry) bool) fieldSet {
	var union fieldSet
	for _, entry := range live.GetManagedFields() {
		if choose(entry) {
			union = mergeSets(union, fieldSetOf(entry))
		}
	}
	return union
}

func fieldSetOf(entry metav1.ManagedFieldsEntry) fieldSet {
	set := fieldSet{}
	if entry.FieldsV1 != nil {
		_ = json.Unmarshal(entry.FieldsV1.GetRawBytes(), &set) // the server has checked it
	}
	return set
}

func mergeSets(into, from fieldSet) fieldSet {
	if into == nil {
		return from
	}
	// A bare {} owns the field itself, which a set with children says with ".".
	if (len(into) == 0) != (len(from) == 0) {
		into["."] = fieldSet{}
	}
	for key := range from {
		into[key] = mergeSets(kube.MapAt(into, key), kube.MapAt(from, key))
	}
	return into
}
