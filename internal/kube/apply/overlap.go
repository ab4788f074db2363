package apply

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/record"
)

// overlap counts the fields that a manager owns, and those of them that a manifest sets.
type overlap struct {
	owned, shared int
	sameSide      bool
}

func (o overlap) isMost() bool { return o.shared > 0 && 2*o.shared >= o.owned }

func (o overlap) compare(other overlap) int {
	if order := cmp.Or(cmp.Compare(o.shared, other.shared), cmp.Compare(other.owned, o.owned)); order != 0 || !o.sameSide {
		return order
	}
	return 1
}

func overlapOf(owned fieldSet, data any) (total overlap) {
	for key := range owned {
		if key == "." || key == "f:"+record.PartOfLabel || strings.HasPrefix(key, "f:"+kube.ShapeAnnotation) {
			continue
		}
		inner := kube.At(data, strings.TrimPrefix(key, "f:"))
		for _, item := range kube.ListAt(data) {
			if itemKey(fieldSet{key: nil}, item, withProtocol(item)) != "" {
				inner = item
			}
		}
		part := overlapOf(kube.MapAt(owned, key), inner)
		if len(kube.MapAt(owned, key)) == 0 {
			part.owned = 1
			if inner != nil {
				part.shared = 1
			}
		}
		total.owned, total.shared = total.owned+part.owned, total.shared+part.shared
	}
	return total
}

// withProtocol is a list item as the server would store it, as far as its key goes.
func withProtocol(item any) any {
	if fields := maps.Clone(kube.MapAt(item)); fields != nil && fields["protocol"] == nil {
		fields["protocol"] = "TCP"
		return fields
	}
	return item
}

// manifestFields is a manifest, with a key that is equal for those that set the same fields. Most objects never need the key.
type manifestFields struct {
	*kube.Object
	key func() string
}

func fieldsOf(o *kube.Object) manifestFields {
	return manifestFields{o, sync.OnceValue(func() string { return strings.Join(slices.Sorted(maps.Keys(fieldPaths(o))), "\n") })}
}

// fieldPaths lists the fields that a manifest sets, but for those that name the object. A list's item goes by its name, or else its value.
func fieldPaths(o *kube.Object) map[string]bool {
	paths := map[string]bool{}
	var add func(path string, data any)
	add = func(path string, data any) {
		switch d := data.(type) {
		case nil:
		case map[string]any:
			for key, inner := range d {
				add(path+"/"+strconv.Quote(key), inner)
			}
		case []any:
			for _, item := range d {
				key := []byte(kube.TextAt(item, "name"))
				if len(key) == 0 {
					key, _ = json.Marshal(item)
				}
				add(path+"/"+string(key), item)
			}
		default:
			paths[path] = true
		}
	}
	for key, inner := range o.Object {
		if key != "apiVersion" && key != "kind" && key != "metadata" {
			add(key, inner)
		}
	}
	for key, inner := range kube.MapAt(o.Object, "metadata") {
		if key != "name" && key != "namespace" {
			add("metadata/"+key, inner)
		}
	}
	return paths
}
