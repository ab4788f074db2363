// Package kube has the words that the packages below it share: an object, its name, and a change to it. It talks to no cluster.
//
// Imports go one way, from a later line to an earlier one:
//
//	directive, client         runner's own annotations; connections, discovery, the lease and check mode's predictions
//	manifest, wait, record    reading and patching manifests; readiness; the list of what a role has applied
//	apply, edit, node         server-side apply and deletion; Ansible's ways to change an object; taints and drains
//	prune                     orphans and uninstalling
//	helm                      charts and releases
//
// etcd, kubeadm and status are about the control plane, and need none of these.
package kube

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is a Kubernetes object of any kind.
type Object = unstructured.Unstructured

// Ref names an object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// RefOf names o.
func RefOf(o *Object) Ref { return Ref{o.GetAPIVersion(), o.GetKind(), o.GetNamespace(), o.GetName()} }

func (r Ref) String() string {
	if r.Namespace != "" {
		return r.Kind + " " + r.Namespace + "/" + r.Name
	}
	return strings.TrimSpace(r.Kind + " " + r.Name)
}

// GroupVersionKind parses the API version.
func (r Ref) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// GroupKind is the same for every version of a kind.
func (r Ref) GroupKind() schema.GroupKind { return r.GroupVersionKind().GroupKind() }

// NamespaceRef names a Namespace.
func NamespaceRef(name string) Ref { return Ref{APIVersion: "v1", Kind: "Namespace", Name: name} }

// Identity is the same for every version of one object.
func (r Ref) Identity() string { return r.GroupKind().String() + "/" + r.Namespace + "/" + r.Name }

// IsCore reports whether the object is of a kind of the core group.
func (r Ref) IsCore(kind string) bool { return r.APIVersion == "v1" && r.Kind == kind }

// IsCRD reports whether the object is a CustomResourceDefinition.
func (r Ref) IsCRD() bool {
	return r.Kind == "CustomResourceDefinition" && strings.HasPrefix(r.APIVersion, "apiextensions.k8s.io/")
}

// IsCustom reports a custom resource.
func (r Ref) IsCustom() bool {
	group := r.GroupKind().Group
	return strings.Contains(group, ".") && !strings.HasSuffix(group, ".k8s.io")
}

// IsJob reports whether the object is a Job.
func (r Ref) IsJob() bool { return r.APIVersion == "batch/v1" && r.Kind == "Job" }

// HoldsData reports the kinds that hold other objects or data, and so are never pruned or replaced.
func (r Ref) HoldsData() bool {
	return r.IsCore("Namespace") || r.IsCRD() || r.IsCore("PersistentVolumeClaim")
}

// Object returns an object that has nothing but its name.
func (r Ref) Object() *Object {
	o := &Object{}
	o.SetAPIVersion(r.APIVersion)
	o.SetKind(r.Kind)
	o.SetNamespace(r.Namespace)
	o.SetName(r.Name)
	return o
}

// SortedRefs returns a copy in the order of their identities, with each once.
func SortedRefs(refs []Ref) []Ref {
	refs = slices.Clone(refs)
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Identity(), b.Identity()) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.Identity() == b.Identity() })
}
