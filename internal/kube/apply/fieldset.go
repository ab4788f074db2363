package apply

import (
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
)

// fieldSet is a manager's fields, in the FieldsV1 form: "f:name", "k:{keys}", "v:value" and ".".
type fieldSet = map[string]any

// managersOf yields the entries of live's managed fields, without times, and each with its fields, which must not be changed.
// GetManagedFields would encode all those fields anew at each call.
func managersOf(live *kube.Object) iter.Seq2[metav1.ManagedFieldsEntry, fieldSet] {
	return func(yield func(metav1.ManagedFieldsEntry, fieldSet) bool) {
		for _, item := range kube.ListAt(live.Object, "metadata", "managedFields") {
			entry := metav1.ManagedFieldsEntry{
				Manager: kube.TextAt(item, "manager"), Subresource: kube.TextAt(item, "subresource"),
				Operation: metav1.ManagedFieldsOperationType(kube.TextAt(item, "operation")),
			}
			if !yield(entry, kube.MapAt(item, "fieldsV1")) {
				return
			}
		}
	}
}

// managed returns the union of the fields of the chosen managers, or nil when there is none.
func managed(live *kube.Object, choose func(metav1.ManagedFieldsEntry) bool) fieldSet {
	var union fieldSet
	for entry, fields := range managersOf(live) {
		if choose(entry) {
			union = mergeSets(union, copyOf(fields))
		}
	}
	return union
}

func copyOf(set fieldSet) fieldSet {
	copied := make(fieldSet, len(set))
	for key := range set {
		copied[key] = copyOf(kube.MapAt(set, key))
	}
	return copied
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
