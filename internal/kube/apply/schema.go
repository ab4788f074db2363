package kube

import (
	"context"
	"encoding/json"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kube-openapi/pkg/schemaconv"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/structured-merge-diff/v6/typed"

	"github.com/runner/runner/internal/concurrent/once"
)

// kindSchema is the OpenAPI schema of one kind. The zero value stands for one that is not to be had, and accepts anything.
type kindSchema struct {
	root map[string]any
	// definitions holds what a built-in kind refers to. A CRD's schema has none.
	definitions map[string]any
}

// apiGroupSchemas caches the cluster's OpenAPI definitions, by API version.
type apiGroupSchemas = once.Map[string, map[string]any]

// schemaOf takes a custom kind's schema from its CRD, as the run leaves it, since the server publishes a change only after a while.
func (p *planner) schemaOf(ctx context.Context, ref Ref) kindSchema {
	gvk := ref.groupVersionKind()
	crd := p.pendingCRD(ref)
	if crd == nil && strings.Contains(gvk.Group, ".") {
		k, err := p.kind(ctx, ref)
		if err == nil {
			name := k.resource.GroupResource().String()
			crd, err = p.liveCRDs.Get(name, func() (*Object, error) { return p.Get(ctx, crdRef(name)) })
		}
		if err != nil {
			return kindSchema{}
		}
	}
	if crd != nil {
		return kindSchema{root: mapAt(versionNamed(crd.Object, gvk.Version), "schema", "openAPIV3Schema")}
	}
	definitions, _ := p.schemas.Get(ref.APIVersion, func() (map[string]any, error) { return p.fetchDefinitions(ctx, ref) })
	for name := range definitions {
		for _, served := range listAt(definitions, name, "x-kubernetes-group-version-kind") {
			if textAt(served, "group") == gvk.Group && textAt(served, "version") == gvk.Version && textAt(served, "kind") == gvk.Kind {
				return kindSchema{mapAt(definitions, name), definitions}
			}
		}
	}
	return kindSchema{}
}

// fetchDefinitions asks only once: without a schema, the server still has the last word.
func (c *Client) fetchDefinitions(ctx context.Context, ref Ref) (map[string]any, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	text, err := c.discovery.RESTClient().Get().AbsPath("/openapi/v3"+ref.apiPath()).SetHeader("Accept", "application/json").DoRaw(ctx)
	if err != nil {
		return nil, err
	}
	var document struct {
		Components struct{ Schemas map[string]any }
	}
	err = json.Unmarshal(text, &document)
	return document.Components.Schemas, err
}

// referenced returns the name of the definition that a schema stands for, or "".
func referenced(schema any) string {
	if all := listAt(schema, "allOf"); len(all) == 1 {
		schema = all[0]
	}
	if ref := textAt(schema, "$ref"); ref != "" {
		return path.Base(ref)
	}
	return ""
}

// addDefaults does what the server does with a CRD's defaults.
func addDefaults(data, schema any) {
	for _, item := range listAt(data) {
		addDefaults(item, at(schema, "items"))
	}
	fields := mapAt(data)
	for name, property := range mapAt(schema, "properties") {
		if fields != nil && fields[name] == nil && at(property, "default") != nil {
			fields[name] = runtime.DeepCopyJSONValue(at(property, "default"))
		}
		addDefaults(fields[name], property)
	}
	for _, inner := range fields {
		if each := mapAt(schema, "additionalProperties"); each != nil {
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
		for _, inner := range mapAt(schema) {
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
