package directive

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/runner/runner/internal/kube"
)

// ignoreAnnotation carries a task's ignore_fields, one a line, to where the object is planned. It is never sent.
const ignoreAnnotation = "runner.io/ignore-fields"

// Path leads to fields. A step is a key, an item's index or name, or "*" for all.
type Path []string

var pathStep = regexp.MustCompile(`^(?:\.?([^.\[\]]+)|\.?\["([^"]+)"\]|\[([^\]"]+)\])`)

// ParsePath reads `spec.containers[*].image` and `metadata.labels["a.b/c"]`, or a JSON pointer.
func ParsePath(text string) (path Path, err error) {
	if pointer, isPointer := strings.CutPrefix(text, "/"); isPointer {
		for step := range strings.SplitSeq(pointer, "/") {
			path = append(path, strings.NewReplacer("~1", "/", "~0", "~").Replace(step))
		}
		return path, nil
	}
	for rest := text; rest != "" || path == nil; {
		match := pathStep.FindStringSubmatch(rest)
		if match == nil {
			return nil, fmt.Errorf(`%q is not a path like spec.replicas, webhooks[*].failurePolicy or data["tls.crt"]`, text)
		}
		path = append(path, match[1]+match[2]+match[3])
		rest = rest[len(match[0]):]
	}
	return path, nil
}

// Ignoring returns o with paths whose fields are set only when the object is made.
func Ignoring(o *kube.Object, paths []string) *kube.Object {
	if len(paths) == 0 {
		return o
	}
	return kube.WithMetadata(o, "annotations", ignoreAnnotation, strings.Join(paths, "\n"))
}

// TakeIgnored returns the paths that Ignoring has put on o, and takes them off.
func TakeIgnored(o *kube.Object) (paths []Path) {
	annotations := kube.MapAt(o.Object, "metadata", "annotations")
	text := kube.TextAt(annotations, ignoreAnnotation)
	if text == "" {
		return nil
	}
	delete(annotations, ignoreAnnotation)
	if len(annotations) == 0 {
		delete(kube.MapAt(o.Object, "metadata"), "annotations")
	}
	for line := range strings.SplitSeq(text, "\n") {
		if path, err := ParsePath(line); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// KeepIgnored gives each ignored field of desired its live value, or removes it if it has none.
func KeepIgnored(desired, live *kube.Object, paths []Path) {
	for _, path := range paths {
		keepIgnored(desired.Object, live.Object, path)
	}
}

// keepIgnored returns what is to stand in the place of desired.
func keepIgnored(desired, live any, path Path) any {
	if len(path) == 0 {
		return runtime.DeepCopyJSONValue(live)
	}
	step, rest := path[0], path[1:]
	fields := kube.MapAt(desired)
	for name, inner := range fields {
		if step != name && step != "*" {
			continue
		}
		fields[name] = keepIgnored(inner, kube.At(live, name), rest)
		if fields[name] == nil {
			delete(fields, name)
		}
	}
	items := kube.ListAt(desired)
	for i, item := range items {
		isMeant := step == "*" || step == strconv.Itoa(i) || step == kube.TextAt(item, "name")
		if current := liveItem(kube.ListAt(live), item, i); isMeant && current != nil {
			items[i] = keepIgnored(item, current, rest)
		}
	}
	return desired
}

// liveItem finds an item by its name or, if it has none, by its place.
func liveItem(live []any, item any, place int) any {
	name := kube.TextAt(item, "name")
	for i, current := range live {
		if kube.TextAt(current, "name") == name && (name != "" || i == place) {
			return current
		}
	}
	return nil
}
