package client

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/kube"
)

// usualKind knows the kinds that every cluster serves, and that nearly every manifest has. Discovering each group of them
// would cost a round trip before the first look at an object.
func usualKind(ref kube.Ref) (_ kind, isUsual bool) {
	var namespaced, global []string
	switch ref.APIVersion {
	case "v1":
		namespaced = []string{"ConfigMap", "Pod", "Secret", "Service", "ServiceAccount"}
		global = []string{"Namespace", "Node"}
	case "apps/v1":
		namespaced = []string{"DaemonSet", "Deployment", "StatefulSet"}
	case "rbac.authorization.k8s.io/v1":
		namespaced = []string{"Role", "RoleBinding"}
		global = []string{"ClusterRole", "ClusterRoleBinding"}
	case "coordination.k8s.io/v1":
		namespaced = []string{"Lease"}
	case "apiextensions.k8s.io/v1":
		global = []string{"CustomResourceDefinition"}
	case "admissionregistration.k8s.io/v1":
		global = []string{"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"}
	case "apiregistration.k8s.io/v1":
		global = []string{"APIService"}
	}
	resource := ref.GroupVersionKind().GroupVersion().WithResource(strings.ToLower(ref.Kind) + "s")
	found := kind{name: ref.Kind, resource: resource, namespaced: slices.Contains(namespaced, ref.Kind)}
	return found, found.namespaced || slices.Contains(global, ref.Kind)
}

// MayBeCustom is false for a kind that no CRD can bring, which spares the search for one. A CRD's group has a dot.
func MayBeCustom(ref kube.Ref) bool {
	_, isUsual := usualKind(ref)
	return !isUsual && strings.Contains(ref.GroupKind().Group, ".")
}
