package apply

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// An apply leaves alone what the manifest does not set, and the result may be invalid for just that: a default of the
// old strategy, another manager's volume type, or its port of the same name. Such fields have to go with the change.

// repair looks for the fields that are in the way, one at a time, and adds them to the change's transfer.
// A field counts only if the server finds fewer faults without it. If none does, repair returns refusal.
func (p *planner) repair(ctx context.Context, change *objectChange, refusal error) (*kube.Object, error) {
	if !slices.ContainsFunc(client.CausesOf(refusal), isClash) {
		return nil, refusal
	}
	schema := p.schemaOf(ctx, change.Ref).mergeType()
	for range 2*len(client.CausesOf(refusal)) + 1 {
		merged, err := applyLocally(schema, change)
		if err != nil {
			break
		}
		after, err := p.dryRunResult(ctx, change, merged)
		if !apierrors.IsInvalid(err) || client.IsImmutable(err) {
			return after, err
		}
		clashing := p.findClashing(ctx, change, schema, merged, client.CausesOf(err))
		if clashing == nil {
			return nil, err
		}
		if change.transfer.fields != nil {
			clashing = clashing.Union(change.transfer.fields)
		}
		change.transfer.fields = clashing
	}
	return nil, refusal
}

func (p *planner) findClashing(
	ctx context.Context, change *objectChange, schema typed.ParseableType, merged *kube.Object, causes []metav1.StatusCause,
) *fieldpath.Set {
	for _, cause := range causes {
		for _, trial := range withoutSuspects(merged, change.desired, cause) {
			_, err := p.dryRunResult(ctx, change, trial)
			if left := len(client.CausesOf(err)); err != nil && (left == 0 || left >= len(causes)) {
				continue
			}
			with, errWith := schema.FromUnstructured(kube.Writable(merged).Object, typed.AllowDuplicates)
			without, errWithout := schema.FromUnstructured(kube.Writable(trial).Object, typed.AllowDuplicates)
			if errWith == nil && errWithout == nil {
				if difference, err := with.Compare(without); err == nil {
					return difference.Removed
				}
			}
		}
	}
	return nil
}

// isClash tells two fields that exclude each other from a value that is wrong, such as a request above another's limit.
func isClash(cause metav1.StatusCause) bool { return isItemClash(cause) || client.IsExclusive(cause) }

func isItemClash(cause metav1.StatusCause) bool {
	return cause.Type == metav1.CauseTypeFieldValueDuplicate ||
		cause.Type == metav1.CauseTypeFieldValueRequired && strings.HasSuffix(cause.Field, "].name")
}

// withoutSuspects returns copies of merged, each without something near the cause that the manifest does not set.
func withoutSuspects(merged, manifest *kube.Object, cause metav1.StatusCause) []*kube.Object {
	path := strings.FieldsFunc(cause.Field, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	switch {
	case !isClash(cause) || len(path) == 0:
		return nil
	case isItemClash(cause):
		return withoutItems(merged, manifest, path)
	}
	return withoutFields(merged, manifest, path)
}

// editedAt returns a copy of o in which the map at path is edited.
func editedAt(o *kube.Object, path []string, edit func(fields map[string]any)) *kube.Object {
	o = o.DeepCopy()
	fields, _ := follow(o.Object, nil, path)
	edit(kube.MapAt(fields))
	return o
}

// withoutItems tries the list on path without each item that is another's, and then without them all.
func withoutItems(merged, manifest *kube.Object, path []string) (trials []*kube.Object) {
	isIndex := func(step string) bool { return strings.Trim(step, "0123456789") == "" }
	for len(path) > 2 && !isIndex(path[len(path)-1]) {
		path = path[:len(path)-1]
	}
	if len(path) < 2 {
		return nil
	}
	parent, name := path[:len(path)-2], path[len(path)-2]
	items, set := follow(merged.Object, manifest.Object, path[:len(path)-1])
	if set == nil {
		return nil
	}
	var own []any
	for i, item := range kube.ListAt(items) {
		if counterpart(kube.ListAt(set), item) != nil {
			own = append(own, item)
			continue
		}
		drop := func(fields map[string]any) { fields[name] = slices.Delete(kube.ListAt(fields, name), i, i+1) }
		trials = append(trials, editedAt(merged, parent, drop))
	}
	if len(trials) > 1 {
		trials = append(trials, editedAt(merged, parent, func(fields map[string]any) { fields[name] = own }))
	}
	return trials
}

// withoutFields is for a path that names one of two fields which exclude each other, or the map that holds both.
func withoutFields(merged, manifest *kube.Object, path []string) (trials []*kube.Object) {
	named, parent := path[len(path)-1], path[:len(path)-1]
	for _, holder := range [][]string{parent, path} {
		fields, set := follow(merged.Object, manifest.Object, holder)
		if set == nil || len(holder) == 0 {
			continue
		}
		names := slices.Sorted(maps.Keys(kube.MapAt(fields)))
		if i := slices.Index(names, named); i > 0 {
			names[0], names[i] = named, names[0]
		}
		for _, name := range names {
			if kube.At(set, name) == nil {
				trials = append(trials, editedAt(merged, holder, func(fields map[string]any) { delete(fields, name) }))
			}
		}
	}
	return trials
}

// follow goes down a path of keys and indexes in merged, and to the same place in the manifest.
func follow(merged, manifest any, path []string) (inMerged, inManifest any) {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(kube.ListAt(merged)) {
			merged = kube.ListAt(merged)[i]
			manifest = counterpart(kube.ListAt(manifest), merged)
		} else {
			merged, manifest = kube.At(merged, step), kube.At(manifest, step)
		}
	}
	return merged, manifest
}

// counterpart returns the manifest's item that went into a merged one.
func counterpart(items []any, merged any) any {
	if i := slices.IndexFunc(items, func(item any) bool { return isPartOf(item, merged) }); i >= 0 {
		return items[i]
	}
	return nil
}

func isPartOf(part, whole any) bool {
	switch p := part.(type) {
	case map[string]any:
		for key, inner := range p {
			if !isPartOf(inner, kube.At(whole, key)) {
				return false
			}
		}
		return true
	case []any:
		return !slices.ContainsFunc(p, func(item any) bool {
			return !slices.ContainsFunc(kube.ListAt(whole), func(candidate any) bool { return isPartOf(item, candidate) })
		})
	}
	return kube.SameScalar(part, whole)
}
