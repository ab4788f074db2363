package apply

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/manifest"
)

// installers returns the field managers of kubectl and Helm that live has.
func installers(live *kube.Object) (names []string) {
	known := []string{"kubectl", "kubectl-client-side-apply", "kubectl-create", "kubectl-last-applied", "helm", "before-first-apply"}
	for entry := range managersOf(live) {
		if entry.Subresource == "" && slices.Contains(known, entry.Manager) {
			names = append(names, entry.Manager)
		}
	}
	return names
}

// succeedsKubectl decides, outside a role, whether a manifest takes the place of the one that kubectl applied,
// or only adds to it. It does so if it sets at least half of the same fields, metadata aside.
// It returns kubectl's field managers then, and whether they have fields that the manifest lacks.
func succeedsKubectl(desired, live *kube.Object) (managers []string, stale bool) {
	if live == nil || len(ourFields(live)) > 0 {
		return nil, false
	}
	managers = slices.DeleteFunc(installers(live), func(name string) bool {
		return !strings.HasPrefix(name, "kubectl") || name == "kubectl-create"
	})
	owned := managed(live, func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == "kubectl" && entry.Operation == metav1.ManagedFieldsOperationApply
	})
	all := overlapOf(owned, desired.Object)
	delete(owned, "f:metadata")
	content := overlapOf(owned, desired.Object)
	// A client-side apply owns the server's defaults too, so only its annotation tells what it set.
	if earlier, err := manifest.Parse([]byte(live.GetAnnotations()[kube.LastAppliedAnnotation])); err == nil && len(earlier) == 1 {
		if applied, err := normalize(earlier[0], kube.RefOf(live)); err == nil {
			all, content = overlapOfPaths(fieldPaths(applied), fieldPaths(desired))
		}
	}
	if !content.isMost() {
		return nil, false
	}
	return managers, all.shared < all.owned
}

func overlapOfPaths(owned, set map[string]bool) (all, content overlap) {
	count := func(o *overlap, path string) {
		o.owned++
		if set[path] {
			o.shared++
		}
	}
	for path := range owned {
		count(&all, path)
		if !strings.HasPrefix(path, "metadata/") {
			count(&content, path)
		}
	}
	return all, content
}
