package kube

import (
	"maps"
	"slices"
)

// eachPodSpec visits the pod specs in data, wherever they stand: a custom resource may hold one too.
func eachPodSpec(data any, visit func(spec map[string]any)) {
	if listAt(data, "containers") != nil || listAt(data, "initContainers") != nil {
		visit(mapAt(data))
	}
	for _, inner := range slices.AppendSeq(slices.Clone(listAt(data)), maps.Values(mapAt(data))) {
		eachPodSpec(inner, visit)
	}
}

// WithImages returns o with each image of its pod specs replaced, and with the pull secrets added to them.
func WithImages(o *Object, replace func(image string) string, pullSecrets []string) *Object {
	if RefOf(o).isCRD() {
		return o
	}
	o = o.DeepCopy()
	replaceIn := func(holder map[string]any, key string) {
		if image := textAt(holder, key); image != "" {
			holder[key] = replace(image)
		}
	}
	eachPodSpec(o.Object, func(spec map[string]any) {
		for _, container := range slices.Concat(listAt(spec, "containers"), listAt(spec, "initContainers")) {
			replaceIn(mapAt(container), "image")
		}
		for _, volume := range listAt(spec, "volumes") {
			replaceIn(mapAt(volume, "image"), "reference")
		}
		for _, name := range pullSecrets {
			if named := listAt(spec, "imagePullSecrets"); !slices.ContainsFunc(named, func(s any) bool { return textAt(s, "name") == name }) {
				spec["imagePullSecrets"] = append(named, map[string]any{"name": name})
			}
		}
	})
	return o
}

// HasPods reports whether o holds a pod spec.
func HasPods(o *Object) (found bool) {
	if !RefOf(o).isCRD() {
		eachPodSpec(o.Object, func(map[string]any) { found = true })
	}
	return found
}

// InNamespace returns o, or a copy in the namespace if it names none. Only the server can tell whether a
// custom kind has namespaces, and it drops one that is of no use.
func InNamespace(o *Object, namespace string) *Object {
	if o.GetNamespace() != "" || RefOf(o).isCRD() || slices.Contains([]string{
		"Namespace", "Node", "PersistentVolume", "APIService.apiregistration.k8s.io", "PriorityClass.scheduling.k8s.io",
		"ClusterRole.rbac.authorization.k8s.io", "ClusterRoleBinding.rbac.authorization.k8s.io", "RuntimeClass.node.k8s.io",
		"IngressClass.networking.k8s.io", "StorageClass.storage.k8s.io", "CSIDriver.storage.k8s.io",
		"MutatingWebhookConfiguration.admissionregistration.k8s.io", "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
	}, RefOf(o).groupKind().String()) {
		return o
	}
	o = o.DeepCopy()
	o.SetNamespace(namespace)
	return o
}

const pullSecretType = "kubernetes.io/dockerconfigjson"

// PullSecret returns a registry's login, which all roles and releases in the namespace share.
func PullSecret(namespace, name, dockerConfig string) *Object {
	o := Ref{APIVersion: "v1", Kind: "Secret", Namespace: namespace, Name: name}.Object()
	o.SetAnnotations(map[string]string{sharedAnnotation: "true"})
	o.Object["type"], o.Object["stringData"] = pullSecretType, map[string]any{".dockerconfigjson": dockerConfig}
	return o
}

// IsPullSecret reports whether o is a registry's login.
func IsPullSecret(o *Object) bool {
	return RefOf(o).isCore("Secret") && o.Object["type"] == pullSecretType
}
