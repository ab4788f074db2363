package manifest

import (
	"fmt"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/runner/runner/internal/kube"
)

// ParseRendered reads one document of a chart as Helm does: of a key given twice the last counts, and
// a label, an annotation or an entry of data that has no value is the empty text.
func ParseRendered(document []byte, leaveOut func(*kube.Object) bool) ([]*kube.Object, error) {
	var data any
	if err := utilyaml.Unmarshal(document, &data); err != nil {
		return nil, fmt.Errorf("%w%s", err, quoteLine(document, err))
	}
	o := &kube.Object{Object: kube.MapAt(data)}
	texts := []map[string]any{kube.MapAt(data, "metadata", "labels"), kube.MapAt(data, "metadata", "annotations"),
		kube.MapAt(data, "spec", "template", "metadata", "labels"), kube.MapAt(data, "spec", "template", "metadata", "annotations"),
		kube.MapAt(data, "spec", "template", "spec", "nodeSelector")}
	if ref := kube.RefOf(o); ref.IsCore("ConfigMap") || ref.IsCore("Secret") {
		texts = append(texts, kube.MapAt(data, "data"), kube.MapAt(data, "stringData"), kube.MapAt(data, "binaryData"))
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
