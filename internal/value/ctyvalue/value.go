// Package ctyvalue is the edge between our values and cty's, which HCL's parser and the public API use.
//
// The way to cty loses what cty cannot hold: the order and the kinds of keys, positions, marks, and the exact bytes
// of a text, which it normalizes.
package ctyvalue

import (
	"math"
	"math/big"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

// From converts a cty value. A number that is whole becomes an integer.
func From(v cty.Value) value.Value {
	switch {
	case v.IsNull():
		return value.Null()
	case !v.IsKnown():
		return value.Unknown()
	}
	v, _ = v.Unmark()
	switch t := v.Type(); {
	case t == cty.String:
		return value.String(v.AsString())
	case t == cty.Bool:
		return value.Bool(v.True())
	case t == cty.Number:
		return fromNumber(v.AsBigFloat())
	case t.IsObjectType() || t.IsMapType():
		return value.Object(FromMap(v.AsValueMap()))
	case v.CanIterateElements():
		items := make([]value.Value, 0, v.LengthInt())
		for _, item := range v.Elements() {
			items = append(items, From(item))
		}
		if t.IsSetType() {
			return value.Set.Of(items...)
		}
		return value.List(items...)
	}
	return value.Null()
}

func fromNumber(f *big.Float) value.Value {
	const mostBits = 512
	if f.IsInt() && f.MantExp(nil) < mostBits {
		n, _ := f.Int(nil)
		return value.BigInt(n)
	}
	nearest, _ := f.Float64()
	return value.Number(nearest)
}

// To converts to cty. A list becomes a tuple, and a map an object.
func To(v value.Value) cty.Value {
	switch v.Kind() {
	case value.StringKind:
		return cty.StringVal(v.AsString())
	case value.BoolKind:
		return cty.BoolVal(v.IsTrue())
	case value.IntKind:
		return cty.NumberVal(new(big.Float).SetPrec(512).SetInt(v.AsBigInt()))
	case value.FloatKind:
		if math.IsNaN(v.AsFloat()) {
			return cty.StringVal("NaN")
		}
		// By way of its text, 0.1 is the decimal that was written, and not the float nearest to it.
		return cty.MustParseNumberVal(strconv.FormatFloat(v.AsFloat(), 'g', -1, 64))
	case value.ListKind:
		items := make([]cty.Value, v.Len())
		for i, item := range v.Items() {
			items[i] = To(item)
		}
		return cty.TupleVal(items)
	case value.MapKind, value.LazyKind:
		return cty.ObjectVal(ToMap(v.Force().Fields()))
	case value.UnknownKind:
		return cty.DynamicVal
	}
	return cty.NullVal(cty.DynamicPseudoType)
}

// FromMap is From for named values. Nil stays nil.
func FromMap(values map[string]cty.Value) map[string]value.Value { return convertMap(values, From) }

// ToMap is To for named values. Nil stays nil.
func ToMap(values map[string]value.Value) map[string]cty.Value { return convertMap(values, To) }

func convertMap[A, B any](values map[string]A, convert func(A) B) map[string]B {
	if values == nil {
		return nil
	}
	converted := make(map[string]B, len(values))
	for name, v := range values {
		converted[name] = convert(v)
	}
	return converted
}
