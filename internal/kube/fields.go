package kube

import (
	"maps"
	"reflect"
	"strconv"
	"strings"
)

// LastAppliedAnnotation is where a client-side apply keeps its manifest.
const LastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"

// ShapeAnnotation holds a hash of which fields the manifest set, without their values. Managed fields
// do not look inside an atomic list, so only this tells a server's default there from a field that was dropped.
const ShapeAnnotation = "runner.io/shape"

// At follows a path of keys. It and its typed forms return the zero value for what is not there.
func At(data any, path ...string) any {
	for _, key := range path {
		fields, _ := data.(map[string]any)
		data = fields[key]
	}
	return data
}

// TextAt is At for a string.
func TextAt(data any, path ...string) string {
	text, _ := At(data, path...).(string)
	return text
}

// ListAt is At for a list.
func ListAt(data any, path ...string) []any {
	items, _ := At(data, path...).([]any)
	return items
}

// MapAt is At for a map.
func MapAt(data any, path ...string) map[string]any {
	fields, _ := At(data, path...).(map[string]any)
	return fields
}

// WalkStrings replaces each string in data, given the map that holds it (or holds its list) and its key.
func WalkStrings(data any, visit func(holder map[string]any, key, text string) string) {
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

// FieldAt follows a dotted path, in which a number picks an item of a list.
func FieldAt(o *Object, path string) any {
	var data any = o.Object
	for key := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(ListAt(data)) {
			data = ListAt(data)[i]
		} else {
			data = At(data, key)
		}
	}
	return data
}

// SameScalar takes 1 and 1.0 for equal.
func SameScalar(a, b any) bool {
	if n, ok := a.(float64); ok && n == float64(int64(n)) {
		a = int64(n)
	}
	if n, ok := b.(float64); ok && n == float64(int64(n)) {
		b = int64(n)
	}
	return reflect.DeepEqual(a, b)
}

// UserFields is an object without what the server and controllers keep for themselves.
func UserFields(o *Object) *Object {
	if o == nil {
		return nil
	}
	o = Writable(o)
	metadata := MapAt(o.Object, "metadata")
	annotations := MapAt(metadata, "annotations")
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		return strings.HasPrefix(key, ShapeAnnotation) || key == LastAppliedAnnotation ||
			key == "deployment.kubernetes.io/revision" || key == "deprecated.daemonset.template.generation"
	})
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return o
}

// SameUserFields reports whether two objects differ only in what the server and controllers keep.
func SameUserFields(a, b *Object) bool { return reflect.DeepEqual(UserFields(a), UserFields(b)) }

// Writable is o without what only the server sets.
func Writable(o *Object) *Object {
	o = o.DeepCopy()
	delete(o.Object, "status")
	for _, key := range []string{"managedFields", "resourceVersion", "generation", "uid", "creationTimestamp", "selfLink"} {
		delete(MapAt(o.Object, "metadata"), key)
	}
	return o
}

// WithMetadata returns o with one more label or annotation. The two share all else. section is "labels" or "annotations".
func WithMetadata(o *Object, section, name, text string) *Object {
	entries := map[string]any{}
	maps.Copy(entries, MapAt(o.Object, "metadata", section))
	entries[name] = text
	metadata := map[string]any{}
	maps.Copy(metadata, MapAt(o.Object, "metadata"))
	metadata[section] = entries
	fields := maps.Clone(o.Object)
	fields["metadata"] = metadata
	return &Object{Object: fields}
}
