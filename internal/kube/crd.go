package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

// CRDRef names a CRD.
func CRDRef(name string) Ref {
	return Ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: name}
}

// KindOfCRD is the kind that a CRD defines.
func KindOfCRD(crd *Object) schema.GroupKind {
	return schema.GroupKind{Group: TextAt(crd.Object, "spec", "group"), Kind: TextAt(crd.Object, "spec", "names", "kind")}
}

// VersionNamed returns one of a CRD's versions, or nil.
func VersionNamed(crd map[string]any, name any) map[string]any {
	versions := ListAt(crd, "spec", "versions")
	if i := slices.IndexFunc(versions, func(version any) bool { return TextAt(version, "name") == name }); i >= 0 {
		return MapAt(versions[i])
	}
	return nil
}

// ServedBy lists the "group/version" and "group/version/Kind" that the CRDs among objects bring.
func ServedBy(objects []*Object) (served []string) {
	for _, o := range objects {
		for _, version := range ListAt(o.Object, "spec", "versions") {
			if RefOf(o).IsCRD() && At(version, "served") == true {
				apiVersion := TextAt(o.Object, "spec", "group") + "/" + TextAt(version, "name")
				served = append(served, apiVersion, apiVersion+"/"+TextAt(o.Object, "spec", "names", "kind"))
			}
		}
	}
	return served
}
