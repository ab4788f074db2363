package manifest

import (
	"slices"

	"github.com/runner/runner/internal/kube"
)

// Images lists the images of the pod specs in o, wherever they stand: a custom resource may hold one too.
func Images(o *kube.Object) (images []string) {
	var visit func(data any)
	visit = func(data any) {
		for _, item := range kube.ListAt(data) {
			visit(item)
		}
		for key, inner := range kube.MapAt(data) {
			for _, item := range kube.ListAt(inner) {
				switch key {
				case "containers", "initContainers", "ephemeralContainers":
					images = append(images, kube.TextAt(item, "image"))
				case "volumes":
					images = append(images, kube.TextAt(item, "image", "reference"))
				}
			}
			visit(inner)
		}
	}
	if !kube.RefOf(o).IsCRD() {
		visit(o.Object)
	}
	slices.Sort(images)
	return slices.DeleteFunc(slices.Compact(images), func(image string) bool { return image == "" })
}
