package kube

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// Folded returns a change to a CRD in which each schema, of many thousand lines, is cut down to the fields that the other side lacks.
func (change *Change) Folded() *Change {
	folded := *change
	folded.Live = foldSchemas(change.Live, change.After)
	folded.After = foldSchemas(change.After, change.Live)
	return &folded
}

func foldSchemas(crd, other *Object) *Object {
	if crd == nil {
		return nil
	}
	crd = crd.DeepCopy()
	for _, version := range ListAt(crd.Object, "spec", "versions") {
		var counterpart map[string]any
		if other != nil {
			counterpart = VersionNamed(other.Object, At(version, "name"))
		}
		schema := At(version, "schema", "openAPIV3Schema")
		if schema == nil {
			continue
		}
		text, _ := json.Marshal(schema)
		summary := map[string]any{"folded": fmt.Sprintf("%.6x, which -v shows in full", sha256.Sum256(text))}
		if fields := fieldsOnlyIn(schema, At(counterpart, "schema", "openAPIV3Schema"), ""); len(fields) > 0 {
			summary["fields"] = fields
		}
		MapAt(version)["schema"] = summary
	}
	return crd
}

// fieldsOnlyIn names the fields that other lacks, without those below them.
func fieldsOnlyIn(schema, other any, prefix string) (paths []any) {
	for _, name := range slices.Sorted(maps.Keys(MapAt(schema, "properties"))) {
		counterpart := At(other, "properties", name)
		if counterpart == nil {
			paths = append(paths, prefix+name)
			continue
		}
		paths = append(paths, fieldsOnlyIn(At(schema, "properties", name), counterpart, prefix+name+".")...)
	}
	for _, each := range []string{"items", "additionalProperties"} {
		if inner := MapAt(schema, each); inner != nil {
			paths = append(paths, fieldsOnlyIn(inner, At(other, each), prefix+"*.")...)
		}
	}
	return paths
}
