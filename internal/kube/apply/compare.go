package apply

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

	"github.com/runner/runner/internal/kube"
)

func shapeOf(o *kube.Object) string {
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
	// dropsNothing says that the manifest is the one that was applied last.
	dropsNothing bool
}

func isUpToDate(change *objectChange) bool {
	desired, live, manager := change.desired, change.Live, change.manager
	ref, shape := kube.RefOf(desired), shapeAnnotationOf(manager)
	c := comparison{sameShape: live.GetAnnotations()[shape] == change.shape(), plainData: ref.IsCore("ConfigMap") || ref.IsCore("Secret")}
	ours := managed(live, isManager(manager))
	delete(kube.MapAt(ours, "f:metadata", "f:annotations"), "f:"+shape)
	if annotations := kube.MapAt(ours, "f:metadata", "f:annotations"); len(annotations) == 0 {
		delete(kube.MapAt(ours, "f:metadata"), "f:annotations")
	}
	return c.matches(desired.Object, live.Object, ours, managed(live, isAnyone), nil)
}

// matches compares one value. ours and anyone are its parts that our field manager owns, and that any does.
func (c comparison) matches(desired, live any, ours, anyone fieldSet, path []string) bool {
	isTop := len(path) == 0 || slices.Equal(path, []string{"metadata"})
	hasNoParts := len(anyone) == 0 && (anyone != nil || live == nil)
	if hasNoParts && !isTop {
		return c.matchesLeaf(desired, live, ours != nil, path)
	}
	switch d := desired.(type) {
	case map[string]any:
		return c.matchesFields(d, live, ours, anyone, path)
	case []any:
		if anyone != nil {
			return c.matchesItems(d, kube.ListAt(live), ours, anyone, path)
		}
	}
	return c.matchesWhole(desired, live, false, path)
}

// matchesLeaf compares a value that managed fields do not look into.
func (c comparison) matchesLeaf(desired, live any, owned bool, path []string) bool {
	trusted := owned && c.sameShape
	if fields, isMap := desired.(map[string]any); isMap && len(fields) == 0 && trusted {
		return true
	}
	omittedAsEmpty := owned && live == nil && isZero(desired)
	return omittedAsEmpty || c.matchesWhole(desired, live, trusted, path)
}

// matchesFields compares a map that is merged key by key. A key of ours that the manifest has dropped is a difference.
func (c comparison) matchesFields(desired map[string]any, live any, ours, anyone fieldSet, path []string) bool {
	for key := range ours {
		if name, ok := strings.CutPrefix(key, "f:"); ok && desired[name] == nil && !c.dropsNothing {
			return false
		}
	}
	for key, inner := range desired {
		if !c.matches(inner, kube.At(live, key), kube.MapAt(ours, "f:"+key), kube.MapAt(anyone, "f:"+key), append(path, key)) {
			return false
		}
	}
	return true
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
		if position <= previous || key[0] == 'k' && !c.matches(item, live[position], kube.MapAt(ours, key), kube.MapAt(anyone, key), path) {
			return false
		}
		wanted[key], previous = true, position
	}
	for key := range ours {
		if !wanted[key] && !c.dropsNothing {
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
		same := key[0] == 'k' || key[0] == 'v' && kube.SameScalar(identity, desired) && kube.SameScalar(identity, live)
		for name, want := range kube.MapAt(identity) {
			// The only key field with a default is a port's protocol.
			given := kube.At(desired, name)
			if given == nil && name == "protocol" {
				given = "TCP"
			}
			same = same && kube.SameScalar(want, kube.At(live, name)) && kube.SameScalar(want, given)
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
			if !c.matchesWhole(inner, kube.At(live, key), trusted, append(path, key)) {
				return false
			}
		}
		return kube.MapAt(live) != nil && (trusted || len(d) == len(kube.MapAt(live)))
	case []any:
		items, ok := live.([]any)
		return ok && slices.EqualFunc(d, items, func(a, b any) bool { return c.matchesWhole(a, b, trusted, path) })
	}
	return kube.SameScalar(desired, live) || !c.plainData && isQuantity(path) && sameQuantity(desired, live)
}

func isZero(data any) bool {
	v := reflect.ValueOf(data)
	return !v.IsValid() || v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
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
