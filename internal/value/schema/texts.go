package schema

import (
	"strings"

	"github.com/runner/runner/internal/value"
)

// ReadTexts gives read each text in v that stands where the type wants a list or a map, and puts the result in its place.
func (t Type) ReadTexts(v value.Value, read func(text value.Value) value.Value) value.Value {
	if t.Kind == AnyKind || t.IsScalar() || !hasBracketedText(v) {
		return v
	}
	if v.IsString() {
		v = read(v)
	}
	return v.MapItems(func(key, item value.Value) value.Value { return t.partAt(key).ReadTexts(item, read) })
}

func hasBracketedText(v value.Value) bool {
	for leaf := range v.Leaves() {
		if strings.HasPrefix(leaf.AsString(), "[") || strings.HasPrefix(leaf.AsString(), "{") {
			return true
		}
	}
	return false
}

func (t Type) partAt(key value.Value) Type {
	index, _ := key.AsInt()
	switch {
	case t.Kind == ObjectKind:
		return t.Attributes[key.KeyName()].Type
	case t.Kind != TupleKind:
		return t.Elements[0]
	case index >= 0 && int(index) < len(t.Elements):
		return t.Elements[index]
	}
	return Any()
}
