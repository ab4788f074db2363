package reference

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

// jsonSchema is the part of draft 7 that our types need.
type jsonSchema struct {
	Draft       string                 `json:"$schema,omitempty"`
	Title       string                 `json:"title,omitempty"`
	Description string                 `json:"description,omitempty"`
	Default     json.RawMessage        `json:"default,omitempty"`
	Type        []string               `json:"type,omitempty"`
	Pattern     string                 `json:"pattern,omitempty"`
	Items       *jsonSchema            `json:"items,omitempty"`
	MaxItems    *int                   `json:"maxItems,omitempty"`
	MaxKeys     *int                   `json:"maxProperties,omitempty"`
	Properties  map[string]*jsonSchema `json:"properties,omitempty"`
	Required    []string               `json:"required,omitempty"`
	// Others is false or a schema, as JSON.
	Others json.RawMessage `json:"additionalProperties,omitempty"`
}

// Schema is a JSON Schema of the variables of some roles, or of all, for a file in group_vars. It allows any other variable.
func (l *Library) Schema(roles ...string) (string, error) {
	for _, role := range roles {
		if l.RoleFile(role) == "" {
			return "", fmt.Errorf("there is no role %q. %s", role, source.SuggestOrList(role, l.Roles()))
		}
	}
	all := jsonSchema{
		Draft: "http://json-schema.org/draft-07/schema#", Title: "Variables of runner's roles", Type: []string{"object", "null"},
		Properties: map[string]*jsonSchema{},
	}
	for _, v := range l.Variables(roles...) {
		if all.Properties[v.Name] != nil {
			continue
		}
		s := schemaOf(v.Type)
		s.Description, all.Properties[v.Name] = v.Description, s
		if v.Default == nil || len(v.Sensitive) > 0 {
			continue
		}
		written, _ := v.Default.Build(func(leaf *value.Node) (value.Value, error) {
			if leaf.Form != value.LiteralForm {
				return value.Unknown(), nil
			}
			return leaf.Value, nil
		})
		if written.IsWhollyKnown() && !written.IsNull() {
			s.Default = json.RawMessage(written.JSON())
		}
	}
	text, err := json.MarshalIndent(all, "", "  ")
	return string(text) + "\n", err
}

// schemaOf takes what schema.Type.Conform does. So anything may be Jinja or a vault, and a boolean may be spelt yes.
func schemaOf(t schema.Type) *jsonSchema {
	const computed = `\{[{%]|^\s*\$ANSIBLE_VAULT`
	const boolean = `^\s*(true|True|TRUE|false|False|FALSE|[Yy]es|YES|[Nn]o|NO|[Oo]n|ON|[Oo]ff|OFF|[YyNnTtFf01])\s*$|`
	switch t.Kind {
	case schema.AnyKind:
		return &jsonSchema{}
	case schema.StringKind:
		return &jsonSchema{Type: []string{"string", "number", "boolean", "null"}}
	case schema.NumberKind:
		return &jsonSchema{Type: []string{"number", "string", "null"}, Pattern: `^\s*[-+]?[0-9.][-+0-9._eE]*\s*$|` + computed}
	case schema.BoolKind:
		return &jsonSchema{Type: []string{"boolean", "integer", "string", "null"}, Pattern: boolean + computed}
	case schema.TupleKind:
		return &jsonSchema{Type: []string{"array", "string", "null"}, Pattern: computed, MaxItems: new(len(t.Elements))}
	case schema.ListKind, schema.SetKind:
		return &jsonSchema{
			Type: []string{"array", "object", "string", "null"}, Pattern: computed, MaxKeys: new(0), Items: schemaOf(t.Elements[0]),
		}
	}
	s := &jsonSchema{
		Type: []string{"object", "array", "string", "null"}, Pattern: computed, MaxItems: new(0), Others: json.RawMessage("false"),
	}
	if t.Kind == schema.MapKind {
		s.Others, _ = json.Marshal(schemaOf(t.Elements[0]))
		return s
	}
	s.Properties = map[string]*jsonSchema{}
	for _, name := range slices.Sorted(maps.Keys(t.Attributes)) {
		attribute := t.Attributes[name]
		s.Properties[name] = schemaOf(attribute.Type)
		if !attribute.Default.IsNull() {
			s.Properties[name].Default = json.RawMessage(attribute.Default.JSON())
		} else if !attribute.Optional {
			s.Required = append(s.Required, name)
		}
	}
	return s
}
