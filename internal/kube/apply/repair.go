package kube

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/typed"
)

// An apply leaves alone what the manifest does not set, and the result may be invalid for just that: a default of the
// old strategy, another manager's volume type, or its port of the same name. Such fields have to go with the change.

// repair looks for the fields that are in the way, one at a time, and adds them to the change's transfer.
// A field counts only if the server finds fewer faults without it. If none does, repair returns refusal.
func (p *planner) repair(ctx context.Context, change *Change, refusal error) (*Object, error) {
	if !slices.ContainsFunc(causesOf(refusal), isClash) {
		return nil, refusal
	}
	schema := p.schemaOf(ctx, change.Ref).mergeType()
	for range 2*len(causesOf(refusal)) + 1 {
		merged, err := applyLocally(schema, change)
		if err != nil {
			break
		}
		after, err := p.dryRunResult(ctx, change, merged)
		if !apierrors.IsInvalid(err) || isImmutable(err) {
			return after, err
		}
		obstacle := p.findObstacle(ctx, change, schema, merged, causesOf(err))
		if obstacle == nil {
			return nil, err
		}
		if change.transfer.fields != nil {
			obstacle = obstacle.Union(change.transfer.fields)
		}
		change.transfer.fields = obstacle
	}
	return nil, refusal
}

func (p *planner) findObstacle(
	ctx context.Context, change *Change, schema typed.ParseableType, merged *Object, causes []metav1.StatusCause,
) *fieldpath.Set {
	for _, cause := range causes {
		for _, trial := range withoutSuspects(merged, change.desired, cause) {
			_, err := p.dryRunResult(ctx, change, trial)
			if left := len(causesOf(err)); err != nil && (left == 0 || left >= len(causes)) {
				continue
			}
			with, errWith := schema.FromUnstructured(writable(merged).Object, typed.AllowDuplicates)
			without, errWithout := schema.FromUnstructured(writable(trial).Object, typed.AllowDuplicates)
			if errWith == nil && errWithout == nil {
				if difference, err := with.Compare(without); err == nil {
					return difference.Removed
				}
			}
		}
	}
	return nil
}

func causesOf(err error) []metav1.StatusCause {
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	return status.Status().Details.Causes
}

// isClash tells two fields that exclude each other from a value that is wrong, such as a request above another's limit.
func isClash(cause metav1.StatusCause) bool {
	return isItemClash(cause) || cause.Type == metav1.CauseTypeForbidden || strings.Contains(cause.Message, "may not be specified when") ||
		strings.Contains(cause.Message, "may not have more than one")
}

func isItemClash(cause metav1.StatusCause) bool {
	return cause.Type == metav1.CauseTypeFieldValueDuplicate ||
		cause.Type == metav1.CauseTypeFieldValueRequired && strings.HasSuffix(cause.Field, "].name")
}

// withoutSuspects returns copies of merged, each without something near the cause that the manifest does not set.
func withoutSuspects(merged, manifest *Object, cause metav1.StatusCause) (trials []*Object) {
	path := strings.FieldsFunc(cause.Field, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
	if !isClash(cause) || len(path) == 0 {
		return nil
	}
	try := func(parent []string, edit func(fields map[string]any)) {
		trial := merged.DeepCopy()
		fields, _ := follow(trial.Object, nil, parent)
		edit(mapAt(fields))
		trials = append(trials, trial)
	}
	if isItemClash(cause) {
		for len(path) > 2 && strings.Trim(path[len(path)-1], "0123456789") != "" {
			path = path[:len(path)-1]
		}
		if len(path) < 2 {
			return nil
		}
		parent, name := path[:len(path)-2], path[len(path)-2]
		items, set := follow(merged.Object, manifest.Object, path[:len(path)-1])
		var own []any
		for i, item := range listAt(items) {
			if counterpart(listAt(set), item) != nil {
				own = append(own, item)
			} else if set != nil {
				try(parent, func(fields map[string]any) { fields[name] = slices.Delete(listAt(fields, name), i, i+1) })
			}
		}
		if len(trials) > 1 {
			try(parent, func(fields map[string]any) { fields[name] = own })
		}
		return trials
	}
	// The cause names one of the two fields, or the map that holds both.
	named, parent := path[len(path)-1], path[:len(path)-1]
	for _, holder := range [][]string{parent, path} {
		fields, set := follow(merged.Object, manifest.Object, holder)
		names := slices.Sorted(maps.Keys(mapAt(fields)))
		if i := slices.Index(names, named); i > 0 {
			names[0], names[i] = named, names[0]
		}
		for _, name := range names {
			if set != nil && at(set, name) == nil && len(holder) > 0 {
				try(holder, func(fields map[string]any) { delete(fields, name) })
			}
		}
	}
	return trials
}

// follow goes down a path of keys and indexes in merged, and to the same place in the manifest.
func follow(merged, manifest any, path []string) (inMerged, inManifest any) {
	for _, step := range path {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(listAt(merged)) {
			merged = listAt(merged)[i]
			manifest = counterpart(listAt(manifest), merged)
		} else {
			merged, manifest = at(merged, step), at(manifest, step)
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
			if !isPartOf(inner, at(whole, key)) {
				return false
			}
		}
		return true
	case []any:
		return !slices.ContainsFunc(p, func(item any) bool {
			return !slices.ContainsFunc(listAt(whole), func(candidate any) bool { return isPartOf(item, candidate) })
		})
	}
	return sameScalar(part, whole)
}
