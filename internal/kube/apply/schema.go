package apply

import (
	"context"
	"encoding/json"
	"path"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
)

// kindSchema is the OpenAPI schema of one kind. The zero value stands for one that is not to be had, and accepts anything.
type kindSchema struct {
	root map[string]any
	// definitions holds what a built-in kind refers to. A CRD's schema has none.
	definitions map[string]any
}

// schemaOf takes a custom kind's schema from its CRD, as the run leaves it, since the server publishes a change only after a while.
func (p *planner) schemaOf(ctx context.Context, ref kube.Ref) kindSchema {
	gvk := ref.GroupVersionKind()
	crd := p.pendingCRD(ref)
	if crd == nil && client.MayBeCustom(ref) {
		name, err := p.CRDOf(ctx, ref)
		if err == nil {
			crd, err = p.liveCRDs.Get(name, func() (*kube.Object, error) { return p.Get(ctx, kube.CRDRef(name)) })
		}
		if err != nil {
			return kindSchema{}
		}
	}
	if crd != nil {
		return kindSchema{root: kube.MapAt(kube.VersionNamed(crd.Object, gvk.Version), "schema", "openAPIV3Schema")}
	}
	definitions := p.Definitions(ctx, ref)
	for name := range definitions {
		for _, served := range kube.ListAt(definitions, name, "x-kubernetes-group-version-kind") {
			group, version, kind := kube.TextAt(served, "group"), kube.TextAt(served, "version"), kube.TextAt(served, "kind")
			if group == gvk.Group && version == gvk.Version && kind == gvk.Kind {
				return kindSchema{kube.MapAt(definitions, name), definitions}
			}
		}
	}
	return kindSchema{}
}

// referenced returns the name of the definition that a schema stands for, or "".
func referenced(schema any) string {
	if all := kube.ListAt(schema, "allOf"); len(all) == 1 {
		schema = all[0]
	}
	if ref := kube.TextAt(schema, "$ref"); ref != "" {
		return path.Base(ref)
	}
	return ""
}

// addDefaults does what the server does with a CRD's defaults.
func addDefaults(data, schema any) {
	for _, item := range kube.ListAt(data) {
		addDefaults(item, kube.At(schema, "items"))
	}
	fields := kube.MapAt(data)
	for name, property := range kube.MapAt(schema, "properties") {
		if fields != nil && fields[name] == nil && kube.At(property, "default") != nil {
			fields[name] = runtime.DeepCopyJSONValue(kube.At(property, "default"))
		}
		addDefaults(fields[name], property)
	}
	for _, inner := range fields {
		if each := kube.MapAt(schema, "additionalProperties"); each != nil {
			addDefaults(inner, each)
		}
	}
}

// metadataSchema is how the parts of metadata are merged, which a CRD does not say.
const metadataSchema = `{"type": "object", "properties": {
  "labels": {"type": "object", "additionalProperties": {"type": "string"}},
  "annotations": {"type": "object", "additionalProperties": {"type": "string"}},
  "finalizers": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
  "ownerReferences": {"type": "array", "items": {"type": "object", "x-kubernetes-map-type": "atomic"},
    "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"]}}}`

// mergeType says how the kind's lists and maps are merged. Without a schema, each list is replaced whole.
func (s kindSchema) mergeType() typed.ParseableType {
	const rootName = "root"
	needed := map[string]any{rootName: s.root}
	var collect func(schema any)
	collect = func(schema any) {
		if name := referenced(schema); name != "" && needed[name] == nil {
			needed[name] = s.definitions[name]
			collect(needed[name])
		}
		for _, inner := range kube.MapAt(schema) {
			collect(inner)
		}
	}
	collect(s.root)
	var models map[string]*spec.Schema
	if text, err := json.Marshal(needed); s.root == nil || err != nil || json.Unmarshal(text, &models) != nil {
		return typed.DeducedParseableType
	}
	if root := models[rootName]; s.definitions == nil {
		var metadata spec.Schema
		_ = json.Unmarshal([]byte(metadataSchema), &metadata)
		root.SetProperty("metadata", metadata)
	}
	schema, err := schemaconv.ToSchemaFromOpenAPI(models, true)
	if err != nil {
		return typed.DeducedParseableType
	}
	return typed.ParseableType{Schema: schema, TypeRef: (&typed.Parser{}).Type(rootName).TypeRef}
}
