package apply

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/version"

	"github.com/runner/runner/internal/kube"
)

// The API server takes a field that a CRD no longer has out of all objects of that kind. So a CRD is never made older.

const keepsUnknownFields = "x-kubernetes-preserve-unknown-fields"

// guardCRD keeps what an update would drop. One that brings nothing new is left out, and any other is applied without the losses.
func guardCRD(change *objectChange) {
	live, desired := change.Live, change.desired
	if kube.ListAt(desired.Object, "spec", "versions") == nil {
		return
	}
	bringsNothing := coversCRD(live, desired)
	storage := storageVersion(desired)
	versions := keepStoredVersions(desired, live)
	fields := keepFields(desired, live)
	if len(versions)+len(fields) == 0 {
		return
	}
	isNewer := func(name string) bool { return version.CompareKubeAwareVersionStrings(name, storage) > 0 }
	losses := describeLosses(versions, fields)
	change.leftAlone = slices.ContainsFunc(versions, isNewer) || len(fields) > 0 && bringsNothing
	if change.leftAlone {
		change.Warning = fmt.Sprintf("%s is left as it is, since the update would drop %s", change.Ref, losses)
		return
	}
	change.Warning = fmt.Sprintf("%s keeps %s, which the update would drop", change.Ref, losses)
}

func describeLosses(versions, fields []string) string {
	const most = 5
	var losses []string
	for _, name := range versions {
		losses = append(losses, "the stored version "+name)
	}
	for _, path := range fields {
		losses = append(losses, "the field "+path)
	}
	if len(losses) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(losses[:most], ", "), len(losses)-most)
	}
	return strings.Join(losses, ", ")
}

func storageVersion(crd *kube.Object) string {
	for _, served := range kube.ListAt(crd.Object, "spec", "versions") {
		if kube.At(served, "storage") == true {
			return kube.TextAt(served, "name")
		}
	}
	return ""
}

// keepStoredVersions adds the versions in which objects may still be stored, and names them.
func keepStoredVersions(desired, live *kube.Object) (kept []string) {
	for _, name := range kube.ListAt(live.Object, "status", "storedVersions") {
		old := kube.VersionNamed(live.Object, name)
		if old == nil || kube.VersionNamed(desired.Object, name) != nil {
			continue
		}
		old = runtime.DeepCopyJSON(old)
		old["storage"] = false
		kube.MapAt(desired.Object, "spec")["versions"] = append(kube.ListAt(desired.Object, "spec", "versions"), old)
		kept = append(kept, fmt.Sprint(name))
	}
	return kept
}

// keepFields adds the fields that only live has, and names them.
func keepFields(desired, live *kube.Object) (kept []string) {
	for _, served := range kube.ListAt(desired.Object, "spec", "versions") {
		name := kube.TextAt(served, "name")
		for _, path := range keepInSchema(schemaOfVersion(served), schemaOfVersion(kube.VersionNamed(live.Object, name)), "") {
			kept = append(kept, strings.TrimPrefix(path, ".")+" of "+name)
		}
	}
	return kept
}

func schemaOfVersion(served any) map[string]any {
	return kube.MapAt(served, "schema", "openAPIV3Schema")
}

func keepInSchema(desired, live map[string]any, path string) (kept []string) {
	if desired == nil || live == nil || desired["type"] != live["type"] {
		return nil
	}
	if live[keepsUnknownFields] == true && !takesAnyField(desired) {
		desired[keepsUnknownFields] = true
		kept = append(kept, path+".*")
	}
	if live["additionalProperties"] != nil && !takesAnyField(desired) {
		desired[keepsUnknownFields] = true // a schema cannot have both kinds of properties
		kept = append(kept, path+".*")
	}
	for _, name := range slices.Sorted(maps.Keys(kube.MapAt(live, "properties"))) {
		old, current := kube.MapAt(live, "properties", name), kube.MapAt(desired, "properties", name)
		if current != nil || takesAnyField(desired) || path == "" && isBuiltInField(name) {
			kept = append(kept, keepInSchema(current, old, path+"."+name)...)
			continue
		}
		if desired["properties"] == nil {
			desired["properties"] = map[string]any{}
		}
		kube.MapAt(desired, "properties")[name] = runtime.DeepCopyJSON(old)
		kept = append(kept, path+"."+name)
	}
	for _, each := range []string{"items", "additionalProperties"} {
		kept = append(kept, keepInSchema(kube.MapAt(desired, each), kube.MapAt(live, each), path+"[*]")...)
	}
	return kept
}

func takesAnyField(schema map[string]any) bool {
	return schema[keepsUnknownFields] == true || schema["additionalProperties"] != nil
}

// isBuiltInField reports the fields that an object keeps whatever its schema says.
func isBuiltInField(name string) bool {
	return name == "apiVersion" || name == "kind" || name == "metadata"
}

// coversCRD reports whether live serves every version and field that ours has.
func coversCRD(live, ours *kube.Object) bool {
	for _, served := range kube.ListAt(ours.Object, "spec", "versions") {
		theirs := kube.VersionNamed(live.Object, kube.TextAt(served, "name"))
		covered := coversSchema(kube.At(theirs, "schema", "openAPIV3Schema"), kube.At(served, "schema", "openAPIV3Schema"))
		if kube.At(served, "served") == true && (theirs["served"] != true || !covered) {
			return false
		}
	}
	return true
}

func coversSchema(theirs, ours any) bool {
	if theirs == nil || ours == nil {
		return ours == nil
	}
	open := kube.At(theirs, keepsUnknownFields) == true
	for name, field := range kube.MapAt(ours, "properties") {
		counterpart := kube.At(theirs, "properties", name)
		if (counterpart != nil || !open && !isBuiltInField(name)) && !coversSchema(counterpart, field) {
			return false
		}
	}
	return open || coversSchema(kube.At(theirs, "items"), kube.At(ours, "items")) &&
		coversSchema(kube.At(theirs, "additionalProperties"), kube.At(ours, "additionalProperties"))
}
