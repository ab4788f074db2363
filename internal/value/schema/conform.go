package schema

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// ErrType marks a value that does not fit its declared type.
var ErrType = errors.New("wrong type")

// Conform converts v to the type, as people write it in YAML and INI. It refuses unknown keys, and leaves the items of
// a list(any) or map(any) as they are. An error points to where the wrong part was written or, if it was computed, to where.
func (t Type) Conform(v value.Value, name string, where source.Position) (value.Value, error) {
	if t.Kind == AnyKind {
		return v, nil
	}
	var c conformer
	return c.convert(v, t, place{name: name, where: where, top: true}), c.problems.Err()
}

type conformer struct{ problems source.Problems }

// place is a part of the value: its path from the top, and the nearest position that is known.
type place struct {
	name  string
	where source.Position
	top   bool
}

func (p place) at(v value.Value) place {
	if written, ok := v.Position(); ok {
		p.where = written
	}
	return p
}

func (p place) child(key string) place { return place{name: p.name + "." + key, where: p.where} }

func (c *conformer) refuse(at place, summary, detail string) value.Value {
	c.problems = append(c.problems, &source.Problem{Summary: summary, Detail: detail, Where: at.where, Cause: ErrType})
	return value.Unknown()
}

func (c *conformer) convert(v value.Value, t Type, at place) value.Value {
	if !v.IsKnown() || t.Kind == AnyKind {
		return v
	}
	at = at.at(v)
	switch {
	case v.IsNull() && (at.top || t.Kind != ObjectKind):
		return v
	case t.Kind == ObjectKind || t.Kind == MapKind:
		return c.mapping(v, t, at)
	case !t.IsScalar():
		return c.list(v, t, at)
	}
	if converted, ok := scalar(v, t.Kind); ok {
		return converted
	}
	if t.Kind == BoolKind {
		return c.wrongType(v, "true or false", at)
	}
	return c.wrongType(v, "a "+string(t.Kind), at)
}

// isEmpty suits any list or map: a key with nothing after it is null in YAML, and Helm values write {} for an empty list.
func isEmpty(v value.Value) bool { return !v.IsScalar() && v.Len() == 0 }

func (c *conformer) mapping(v value.Value, t Type, at place) value.Value {
	switch {
	case !isEmpty(v) && !v.IsMap():
		return c.wrongType(v, "a map", at)
	case t.Kind == ObjectKind:
		return v.Like(c.object(v, t, at))
	case isEmpty(v):
		return v.Like(value.Object(nil))
	}
	return c.elements(v, t, at)
}

func (c *conformer) list(v value.Value, t Type, at place) value.Value {
	if !isEmpty(v) && !v.IsList() {
		return c.wrongType(v, "a list", at)
	}
	if t.Kind == TupleKind && v.Len() != len(t.Elements) {
		return c.refuse(at, "Wrong length for "+at.name, fmt.Sprintf("It must have %d items.", len(t.Elements)))
	}
	return c.elements(v.Like(value.List(v.Items()...)), t, at)
}

func (c *conformer) wrongType(v value.Value, wanted string, at place) value.Value {
	got := v.Describe()
	if v.IsScalar() {
		got = v.Shown()
	}
	return c.refuse(at, "Wrong type for "+at.name, fmt.Sprintf("It must be %s, not %s.", wanted, got))
}

func scalar(v value.Value, kind Kind) (value.Value, bool) {
	switch {
	case !v.IsScalar():
		return v, false
	case kind == StringKind:
		return v.Like(value.String(v.Text())), true
	case kind == BoolKind:
		yes, err := v.ToBool()
		return v.Like(value.Bool(yes)), err == nil
	}
	n, err := v.ToNumber()
	return n, err == nil
}

func (c *conformer) elements(v value.Value, t Type, at place) value.Value {
	if t.Kind != TupleKind && t.Elements[0].Kind == AnyKind {
		return v
	}
	return v.MapItems(func(key, item value.Value) value.Value {
		element, at := t.Elements[0], at.child(key.KeyName())
		if index, _ := key.AsInt(); t.Kind == TupleKind {
			element = t.Elements[index]
		}
		if item.IsNull() && element.IsScalar() {
			return c.refuse(at.at(item), at.name+" has no value", "Give it one, or remove it.")
		}
		return c.convert(item, element, at)
	})
}

func (c *conformer) object(v value.Value, t Type, at place) value.Value {
	known := slices.Sorted(maps.Keys(t.Attributes))
	misspelt := false
	for key, item := range v.Sorted() {
		if _, ok := t.Attributes[key]; !ok {
			misspelt = true
			c.refuse(at.at(item), fmt.Sprintf("Unknown key %q in %s", key, at.name), source.SuggestOrList(key, known))
		}
	}
	var fields value.MapBuilder
	for _, key := range known {
		attribute, item := t.Attributes[key], v.Field(key)
		if item.IsNull() {
			item = attribute.Default
		}
		if !item.IsNull() {
			item = c.convert(item, attribute.Type, at.child(key))
		} else if !attribute.Optional && !misspelt {
			c.refuse(at, fmt.Sprintf("%s lacks the key %q", at.name, key), "It is required.")
		}
		fields.Set(key, item)
	}
	return fields.Value()
}
