package kube

import (
	"fmt"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

// ParseRendered reads one document of a chart as Helm does: of a key given twice the last counts, and
// a label, an annotation or an entry of data that has no value is the empty text.
func ParseRendered(document []byte, leaveOut func(*Object) bool) ([]*Object, error) {
	var data any
	if err := utilyaml.Unmarshal(document, &data); err != nil {
		return nil, fmt.Errorf("%w%s", err, quoteLine(document, err))
	}
	o := &Object{Object: mapAt(data)}
	texts := []map[string]any{mapAt(data, "metadata", "labels"), mapAt(data, "metadata", "annotations"),
		mapAt(data, "spec", "template", "metadata", "labels"), mapAt(data, "spec", "template", "metadata", "annotations"),
		mapAt(data, "spec", "template", "spec", "nodeSelector")}
	if ref := RefOf(o); ref.isCore("ConfigMap") || ref.isCore("Secret") {
		texts = append(texts, mapAt(data, "data"), mapAt(data, "stringData"), mapAt(data, "binaryData"))
	}
	for _, entries := range texts {
		for key, text := range entries {
			if text == nil {
				entries[key] = ""
			}
		}
	}
	if leaveOut(o) || o.Object != nil && len(o.Object) == 0 {
		return nil, nil
	}
	return collect(nil, data)
}

// ServedBy lists the "group/version" and "group/version/Kind" that the CRDs among objects bring.
func ServedBy(objects []*Object) (served []string) {
	for _, o := range objects {
		for _, version := range listAt(o.Object, "spec", "versions") {
			if RefOf(o).isCRD() && at(version, "served") == true {
				apiVersion := textAt(o.Object, "spec", "group") + "/" + textAt(version, "name")
				served = append(served, apiVersion, apiVersion+"/"+textAt(o.Object, "spec", "names", "kind"))
			}
		}
	}
	return served
}
