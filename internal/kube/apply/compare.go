package kube

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// shapeAnnotation holds a hash of which fields the manifest set, without their values. Managed fields
// do not look inside an atomic list, so only this tells a server's default there from a field that was dropped.
const shapeAnnotation = "runner.io/shape"

func shapeOf(o *Object) string {
	hash := sha256.New()
	var write func(data any)
	write = func(data any) {
		switch d := data.(type) {
		case map[string]any:
			for _, key := range slices.Sorted(maps.Keys(d)) {
				_, _ = fmt.Fprintf(hash, "%q{", key)
				write(d[key])
			}
		case []any:
			for _, item := range d {
				_, _ = io.WriteString(hash, "[")
				write(item)
			}
		}
		_, _ = io.WriteString(hash, "}")
	}
	rest := maps.Clone(o.Object)
	delete(rest, "metadata")
	write(rest)
	return fmt.Sprintf("v1:%.8x", hash.Sum(nil))
}

// comparison decides from the live object alone that an apply would change nothing.
// It may err only towards "differs", in which case the server is asked.
type comparison struct {
	sameShape bool
	plainData bool
}

func isUpToDate(desired, live *Object, manager string) bool {
	ref, shape := RefOf(desired), shapeAnnotationOf(manager)
	c := comparison{sameShape: live.GetAnnotations()[shape] == shapeOf(desired), plainData: ref.isCore("ConfigMap") || ref.isCore("Secret")}
	ours := managed(live, isManager(manager))
	delete(mapAt(ours, "f:metadata", "f:annotations"), "f:"+shape)
	if annotations := mapAt(ours, "f:metadata", "f:annotations"); len(annotations) == 0 {
		delete(mapAt(ours, "f:metadata"), "f:annotations")
	}
	return c.matches(desired.Object, live.Object, ours, managed(live, func(metav1.ManagedFieldsEntry) bool { return true }), nil)
}

func (c comparison) matches(desired, live any, ours, anyone fieldSet, path []string) bool {
	if len(anyone) == 0 && len(path) > 0 && (anyone != nil || live == nil) && !slices.Equal(path, []string{"metadata"}) {
		if fields, ok := desired.(map[string]any); ok && len(fields) == 0 && ours != nil && c.sameShape {
			return true
		}
		return c.matchesWhole(desired, live, ours != nil && c.sameShape, path) || ours != nil && live == nil && isZero(desired)
	}
	switch d := desired.(type) {
	case map[string]any:
		for key := range ours {
			if name, ok := strings.CutPrefix(key, "f:"); ok && d[name] == nil {
				return false
			}
		}
		for key, inner := range d {
			if !c.matches(inner, at(live, key), mapAt(ours, "f:"+key), mapAt(anyone, "f:"+key), append(path, key)) {
				return false
			}
		}
		return true
	case []any:
		if anyone != nil {
			return c.matchesItems(d, listAt(live), ours, anyone, path)
		}
	}
	return c.matchesWhole(desired, live, false, path)
}

// matchesItems compares a list that is merged item by item. Other managers' items are left alone.
func (c comparison) matchesItems(desired, live []any, ours, anyone fieldSet, path []string) bool {
	wanted, previous := map[string]bool{".": true}, -1
	for _, item := range desired {
		key := ""
		position := slices.IndexFunc(live, func(candidate any) bool {
			key = itemKey(anyone, item, candidate)
			return key != ""
		})
		if position <= previous || key[0] == 'k' && !c.matches(item, live[position], mapAt(ours, key), mapAt(anyone, key), path) {
			return false
		}
		wanted[key], previous = true, position
	}
	for key := range ours {
		if !wanted[key] {
			return false
		}
	}
	return true
}

// itemKey returns the managed key under which desired and live are the same item, or "".
func itemKey(set fieldSet, desired, live any) string {
	for key := range set {
		var identity any
		if len(key) < 3 || json.Unmarshal([]byte(key[2:]), &identity) != nil {
			continue
		}
		same := key[0] == 'k' || key[0] == 'v' && sameScalar(identity, desired) && sameScalar(identity, live)
		for name, want := range mapAt(identity) {
			// The only key field with a default is a port's protocol.
			given := at(desired, name)
			if given == nil && name == "protocol" {
				given = "TCP"
			}
			same = same && sameScalar(want, at(live, name)) && sameScalar(want, given)
		}
		if same {
			return key
		}
	}
	return ""
}

// matchesWhole compares a value that is replaced whole. With trusted, nobody has touched it since
// a manifest of this shape was applied, so what it has more, or less, is the server's own doing.
func (c comparison) matchesWhole(desired, live any, trusted bool, path []string) bool {
	if live == nil {
		return trusted && isZero(desired)
	}
	switch d := desired.(type) {
	case map[string]any:
		for key, inner := range d {
			if !c.matchesWhole(inner, at(live, key), trusted, append(path, key)) {
				return false
			}
		}
		return mapAt(live) != nil && (trusted || len(d) == len(mapAt(live)))
	case []any:
		items, ok := live.([]any)
		return ok && slices.EqualFunc(d, items, func(a, b any) bool { return c.matchesWhole(a, b, trusted, path) })
	}
	return sameScalar(desired, live) || !c.plainData && isQuantity(path) && sameQuantity(desired, live)
}

func isZero(data any) bool {
	v := reflect.ValueOf(data)
	return !v.IsValid() || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
}

func sameScalar(a, b any) bool {
	if n, ok := a.(float64); ok && n == float64(int64(n)) {
		a = int64(n)
	}
	if n, ok := b.(float64); ok && n == float64(int64(n)) {
		b = int64(n)
	}
	return reflect.DeepEqual(a, b)
}

func isQuantity(path []string) bool {
	n := len(path)
	return n > 2 && slices.Contains([]string{"limits", "requests", "hard", "capacity", "overhead", "default",
		"defaultRequest", "max", "min"}, path[n-2]) ||
		n > 2 && slices.Contains([]string{"sizeLimit", "divisor", "averageValue"}, path[n-1])
}

func sameQuantity(a, b any) bool {
	x, errX := resource.ParseQuantity(fmt.Sprint(a))
	y, errY := resource.ParseQuantity(fmt.Sprint(b))
	return errX == nil && errY == nil && x.Cmp(y) == 0
}

// userFields is an object without what the server and controllers keep for themselves.
func userFields(o *Object) *Object {
	if o == nil {
		return nil
	}
	o = writable(o)
	metadata := mapAt(o.Object, "metadata")
	annotations := mapAt(metadata, "annotations")
	maps.DeleteFunc(annotations, func(key string, _ any) bool {
		return strings.HasPrefix(key, shapeAnnotation) || key == lastAppliedAnnotation ||
			key == "deployment.kubernetes.io/revision" || key == "deprecated.daemonset.template.generation"
	})
	if len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	return o
}

func sameUserFields(a, b *Object) bool { return reflect.DeepEqual(userFields(a), userFields(b)) }
