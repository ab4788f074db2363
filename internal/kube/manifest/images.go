package kube

import "slices"

// Images lists the images of the pod specs in o, wherever they stand: a custom resource may hold one too.
func Images(o *Object) (images []string) {
	var visit func(data any)
	visit = func(data any) {
		for _, item := range listAt(data) {
			visit(item)
		}
		for key, inner := range mapAt(data) {
			for _, item := range listAt(inner) {
				switch key {
				case "containers", "initContainers", "ephemeralContainers":
					images = append(images, textAt(item, "image"))
				case "volumes":
					images = append(images, textAt(item, "image", "reference"))
				}
			}
			visit(inner)
		}
	}
	if !RefOf(o).isCRD() {
		visit(o.Object)
	}
	slices.Sort(images)
	return slices.DeleteFunc(slices.Compact(images), func(image string) bool { return image == "" })
}
