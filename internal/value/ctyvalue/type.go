package ctyvalue

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value/schema"
)

// FromType converts a cty type.
func FromType(t cty.Type) schema.Type {
	switch {
	case t == cty.NilType:
	case t.IsPrimitiveType():
		return schema.Type{Kind: schema.Kind(t.FriendlyName())}
	case t.IsListType():
		return schema.ListOf(FromType(t.ElementType()))
	case t.IsMapType():
		return schema.MapOf(FromType(t.ElementType()))
	case t.IsSetType():
		return schema.Type{Kind: schema.SetKind, Elements: []schema.Type{FromType(t.ElementType())}}
	case t.IsTupleType():
		tuple := schema.Type{Kind: schema.TupleKind}
		for _, element := range t.TupleElementTypes() {
			tuple.Elements = append(tuple.Elements, FromType(element))
		}
		return tuple
	case t.IsObjectType():
		object := schema.Type{Kind: schema.ObjectKind, Attributes: map[string]schema.Attribute{}}
		for name, attribute := range t.AttributeTypes() {
			object.Attributes[name] = schema.Attribute{Type: FromType(attribute), Optional: t.AttributeOptional(name)}
		}
		return object
	}
	return schema.Any()
}
