// Package kube applies, compares, waits for and deletes Kubernetes objects with client-go,
// and keeps the record of what each role applied.
package kube

import (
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

func (r Ref) groupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

func (r Ref) groupKind() schema.GroupKind { return r.groupVersionKind().GroupKind() }

func (r Ref) apiPath() string {
	if r.groupKind().Group == "" {
		return "/api/" + r.APIVersion
	}
	return "/apis/" + r.APIVersion
}

func namespaceRef(name string) Ref { return Ref{APIVersion: "v1", Kind: "Namespace", Name: name} }

func crdRef(name string) Ref {
	return Ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: name}
}

func kindOfCRD(crd *Object) schema.GroupKind {
	return schema.GroupKind{Group: textAt(crd.Object, "spec", "group"), Kind: textAt(crd.Object, "spec", "names", "kind")}
}

// Identity is the same for every version of one object.
func (r Ref) Identity() string { return r.groupKind().String() + "/" + r.Namespace + "/" + r.Name }

func (r Ref) isCore(kind string) bool { return r.APIVersion == "v1" && r.Kind == kind }

func (r Ref) isCRD() bool {
	return r.Kind == "CustomResourceDefinition" && strings.HasPrefix(r.APIVersion, "apiextensions.k8s.io/")
}

// spared objects hold other objects or data, so they are never pruned or replaced.
func (r Ref) spared() bool {
	return r.isCore("Namespace") || r.isCRD() || r.isCore("PersistentVolumeClaim")
}

func at(data any, path ...string) any {
	for _, key := range path {
		fields, _ := data.(map[string]any)
		data = fields[key]
	}
	return data
}

func textAt(data any, path ...string) string {
	text, _ := at(data, path...).(string)
	return text
}

func listAt(data any, path ...string) []any {
	items, _ := at(data, path...).([]any)
	return items
}

func mapAt(data any, path ...string) map[string]any {
	fields, _ := at(data, path...).(map[string]any)
	return fields
}

// walkStrings replaces each string in data, given the map that holds it (or holds its list) and its key.
func walkStrings(data any, visit func(holder map[string]any, key, text string) string) {
	var walk func(data any, holder map[string]any, key string) any
	walk = func(data any, holder map[string]any, key string) any {
		switch d := data.(type) {
		case map[string]any:
			for name, inner := range d {
				d[name] = walk(inner, d, name)
			}
		case []any:
			for i, inner := range d {
				d[i] = walk(inner, holder, key)
			}
		case string:
			return visit(holder, key, d)
		}
		return data
	}
	walk(data, nil, "")
}
