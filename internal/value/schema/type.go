// Package schema owns the types of variables and of module arguments, and brings values to them.
package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// Kind is the sort of a Type, spelt as in a variable block.
type Kind string

// The kinds of Type.
const (
	AnyKind    Kind = ""
	StringKind Kind = "string"
	NumberKind Kind = "number"
	BoolKind   Kind = "bool"
	ListKind   Kind = "list"
	SetKind    Kind = "set"
	MapKind    Kind = "map"
	TupleKind  Kind = "tuple"
	ObjectKind Kind = "object"
)

// Type says what a value must look like. The zero Type takes anything.
type Type struct {
	Kind Kind
	// Elements holds the one type of a list's, set's or map's items, or that of each item of a tuple.
	Elements   []Type
	Attributes map[string]Attribute
}

// Attribute is one key of an object.
type Attribute struct {
	Type     Type
	Optional bool
	Default  value.Value
}

// Any takes every value as it is.
func Any() Type { return Type{} }

// String takes any scalar, as text.
func String() Type { return Type{Kind: StringKind} }

// Number takes a number or its text.
func Number() Type { return Type{Kind: NumberKind} }

// Bool takes true and false in all their spellings.
func Bool() Type { return Type{Kind: BoolKind} }

// ListOf takes a list of items.
func ListOf(item Type) Type { return Type{Kind: ListKind, Elements: []Type{item}} }

// MapOf takes a map of items.
func MapOf(item Type) Type { return Type{Kind: MapKind, Elements: []Type{item}} }

// IsScalar reports whether the type is string, number or bool.
func (t Type) IsScalar() bool {
	return t.Kind == StringKind || t.Kind == NumberKind || t.Kind == BoolKind
}

// String spells the type as a variable block does, without its defaults.
func (t Type) String() string {
	var parts []string
	for _, element := range t.Elements {
		parts = append(parts, element.String())
	}
	for _, name := range slices.Sorted(maps.Keys(t.Attributes)) {
		parts = append(parts, name+"="+t.Attributes[name].Type.String())
	}
	switch inner := strings.Join(parts, ","); t.Kind {
	case AnyKind:
		return "any"
	case ListKind, SetKind, MapKind:
		return string(t.Kind) + "(" + inner + ")"
	case TupleKind:
		return "tuple([" + inner + "])"
	case ObjectKind:
		return "object({" + inner + "})"
	}
	return string(t.Kind)
}
