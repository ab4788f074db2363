package manifest

import (
	"maps"
	"slices"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/directive"
)

// eachPodSpec visits the pod specs in data, wherever they stand: a custom resource may hold one too.
func eachPodSpec(data any, visit func(spec map[string]any)) {
	if kube.ListAt(data, "containers") != nil || kube.ListAt(data, "initContainers") != nil {
		visit(kube.MapAt(data))
	}
	for _, inner := range slices.AppendSeq(slices.Clone(kube.ListAt(data)), maps.Values(kube.MapAt(data))) {
		eachPodSpec(inner, visit)
	}
}

// WithImages returns o with each image of its pod specs replaced, and with the pull secrets added to them.
func WithImages(o *kube.Object, replace func(image string) string, pullSecrets []string) *kube.Object {
	if kube.RefOf(o).IsCRD() {
		return o
	}
	o = o.DeepCopy()
	replaceIn := func(holder map[string]any, key string) {
		if image := kube.TextAt(holder, key); image != "" {
			holder[key] = replace(image)
		}
	}
	eachPodSpec(o.Object, func(spec map[string]any) {
		for _, container := range slices.Concat(kube.ListAt(spec, "containers"), kube.ListAt(spec, "initContainers")) {
			replaceIn(kube.MapAt(container), "image")
		}
		for _, volume := range kube.ListAt(spec, "volumes") {
			replaceIn(kube.MapAt(volume, "image"), "reference")
		}
		for _, name := range pullSecrets {
			named := kube.ListAt(spec, "imagePullSecrets")
			if !slices.ContainsFunc(named, func(s any) bool { return kube.TextAt(s, "name") == name }) {
				spec["imagePullSecrets"] = append(named, map[string]any{"name": name})
			}
		}
	})
	return o
}

// HasPods reports whether o holds a pod spec.
func HasPods(o *kube.Object) (found bool) {
	if !kube.RefOf(o).IsCRD() {
		eachPodSpec(o.Object, func(map[string]any) { found = true })
	}
	return found
}

// InNamespace returns o, or a copy in the namespace if it names none. Only the server can tell whether a
// custom kind has namespaces, and it drops one that is of no use.
func InNamespace(o *kube.Object, namespace string) *kube.Object {
	if o.GetNamespace() != "" || kube.RefOf(o).IsCRD() || slices.Contains([]string{
		"Namespace", "Node", "PersistentVolume", "APIService.apiregistration.k8s.io", "PriorityClass.scheduling.k8s.io",
		"ClusterRole.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io", "RuntimeClass.node.k8s.io",
		"IngressClass.networking.k8s.io", "StorageClass.storage.k8s.io", "CSIDriver.storage.k8s.io",
		"MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
	}, kube.RefOf(o).GroupKind().String()) {
		return o
	}
	metadata := map[string]any{}
	maps.Copy(metadata, kube.MapAt(o.Object, "metadata"))
	metadata["namespace"] = namespace
	o = &kube.Object{Object: maps.Clone(o.Object)}
	o.Object["metadata"] = metadata
	return o
}

const pullSecretType = "kubernetes.io/dockerconfigjson"

// PullSecret returns a registry's login, which all roles and releases in the namespace share.
func PullSecret(namespace, name, dockerConfig string) *kube.Object {
	o := kube.Ref{APIVersion: "v1", Kind: "Secret", Namespace: namespace, Name: name}.Object()
	o.SetAnnotations(map[string]string{directive.Shared: "true"})
	o.Object["type"], o.Object["stringData"] = pullSecretType, map[string]any{".dockerconfigjson": dockerConfig}
	return o
}

// IsPullSecret reports whether o is a registry's login.
func IsPullSecret(o *kube.Object) bool {
	return kube.RefOf(o).IsCore("Secret") && o.Object["type"] == pullSecretType
}
