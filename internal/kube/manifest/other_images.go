package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/distribution/reference"

	"github.com/runner/runner/internal/kube"
)

// An operator starts pods of its own. A chart names their images in a custom resource, or in the operator's arguments.

// WithOperandImages returns o with each image replaced that a custom resource names outside its pod specs.
func WithOperandImages(o *kube.Object, replace func(image string) string) *kube.Object {
	if !kube.RefOf(o).IsCustom() {
		return o
	}
	o = o.DeepCopy()
	inPods := Images(o)
	kube.WalkStrings(o.Object["spec"], func(_ map[string]any, key, text string) string {
		isImageField := key == "image" || key == "imageName" || strings.HasSuffix(key, "Image")
		if isImageField && isImage(text) && !slices.Contains(inPods, text) {
			return replace(text)
		}
		return text
	})
	return o
}

// OperandImages lists those images.
func OperandImages(o *kube.Object) (images []string) {
	WithOperandImages(o, func(image string) string {
		images = append(images, image)
		return image
	})
	return images
}

// isImage wants a path, a tag or a digest, since a bare word may be anything.
func isImage(text string) bool {
	_, err := reference.ParseNormalizedNamed(text)
	return err == nil && strings.ContainsAny(text, "/:")
}

var imageInArgument = regexp.MustCompile(`^(?:-[-\w.]+=)?([a-z0-9][-\w.:]*/[-\w./]+(?::v?\d+\.\d[-\w.]*)?(?:@sha256:[0-9a-f]{64})?)$`)

// ImagesInArguments lists the arguments and variables of o's containers that can only be images: they have a path, and a version or digest.
func ImagesInArguments(o *kube.Object) (images []string) {
	if kube.RefOf(o).IsCRD() {
		return nil
	}
	eachPodSpec(o.Object, func(spec map[string]any) {
		for _, container := range slices.Concat(kube.ListAt(spec, "containers"), kube.ListAt(spec, "initContainers")) {
			texts := slices.Concat(kube.ListAt(container, "command"), kube.ListAt(container, "args"))
			for _, variable := range kube.ListAt(container, "env") {
				texts = append(texts, kube.At(variable, "value"))
			}
			for _, text := range texts {
				match := imageInArgument.FindStringSubmatch(kube.TextAt(text))
				if match != nil && isImage(match[1]) && strings.Contains(match[1][strings.LastIndex(match[1], "/"):], ":") {
					images = append(images, match[1])
				}
			}
		}
	})
	return images
}
