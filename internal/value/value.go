// Package value owns data: reading YAML and JSON as Ansible does, with positions,
// and the few operations on cty values that every language here shares.
package value

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// ErrUnknown says that a result depends on a value that only a real run can give.
var ErrUnknown = errors.New("the value is not known before the run")

// Null is the untyped null.
func Null() cty.Value { return cty.NullVal(cty.DynamicPseudoType) }

// IsMap reports whether v is a known map or object.
func IsMap(v cty.Value) bool {
	return v.IsKnown() && !v.IsNull() && (v.Type().IsObjectType() || v.Type().IsMapType())
}

// IsList reports whether v is a known list, tuple or set.
func IsList(v cty.Value) bool {
	return v.IsKnown() && !v.IsNull() && (v.Type().IsTupleType() || v.Type().IsListType() || v.Type().IsSetType())
}

// IsString reports whether v is a known string.
func IsString(v cty.Value) bool { return v.IsKnown() && !v.IsNull() && v.Type() == cty.String }

// Strings makes a list of texts.
func Strings(texts []string) cty.Value {
	items := make([]cty.Value, len(texts))
	for i, text := range texts {
		items[i] = cty.StringVal(text)
	}
	return cty.TupleVal(items)
}

// Int makes a whole number.
func Int(n int) cty.Value { return cty.NumberIntVal(int64(n)) }

// Fields returns a map's entries; the result may be changed, and is never nil.
func Fields(v cty.Value) map[string]cty.Value {
	if !IsMap(v) || v.LengthInt() == 0 {
		return map[string]cty.Value{}
	}
	return v.AsValueMap()
}

// Kind names v's type as users think of it.
func Kind(v cty.Value) string {
	switch {
	case v.IsNull():
		return "null"
	case IsMap(v):
		return "a map"
	case IsList(v):
		return "a list"
	}
	return "a " + v.Type().FriendlyName()
}

// Bool reads the spellings of true and false that INI files and -e produce.
func Bool(v cty.Value) (bool, error) {
	if !v.IsKnown() {
		return false, ErrUnknown
	}
	if v.IsNull() || !v.Type().IsPrimitiveType() {
		return false, fmt.Errorf("true or false is needed, not %s", Kind(v))
	}
	switch strings.ToLower(strings.TrimSpace(Text(v))) {
	case "true", "yes", "on", "y", "t", "1":
		return true, nil
	case "false", "no", "off", "n", "f", "0":
		return false, nil
	}
	return false, fmt.Errorf("true or false is needed, not %s", JSON(v))
}

// Text prints a scalar as YAML reads it, and anything else as JSON.
func Text(v cty.Value) string {
	if IsString(v) {
		return v.AsString()
	}
	return JSON(v)
}

// floatPrecision marks a number that was written with a point: cty itself does not tell 1.0 from 1.
const floatPrecision = 53

// number returns v as an int when it is whole and was not written as a float, else as a float64.
func number(v cty.Value) (whole int, fraction float64, isWhole bool) {
	f := v.AsBigFloat()
	if n, accuracy := f.Int64(); accuracy == big.Exact && f.Prec() != floatPrecision {
		return int(n), 0, true
	}
	fraction, _ = f.Float64()
	return 0, fraction, false
}

// Float makes a number that stays a float in Jinja even when it is whole.
func Float(f float64) cty.Value {
	if math.IsNaN(f) {
		return cty.StringVal("NaN")
	}
	return cty.NumberVal(new(big.Float).SetPrec(floatPrecision).SetFloat64(f))
}

// ToGo converts to the maps, slices and scalars that libraries take. Unknown values become nil.
func ToGo(v cty.Value) any {
	switch {
	case !v.IsKnown() || v.IsNull():
		return nil
	case v.Type() == cty.String:
		return v.AsString()
	case v.Type() == cty.Bool:
		return v.True()
	case v.Type() == cty.Number:
		whole, fraction, isWhole := number(v)
		if isWhole {
			return whole
		}
		return fraction
	case IsMap(v):
		fields := make(map[string]any, v.LengthInt())
		for key, inner := range v.Elements() {
			fields[key.AsString()] = ToGo(inner)
		}
		return fields
	case IsList(v):
		items := make([]any, 0, v.LengthInt())
		for _, inner := range v.Elements() {
			items = append(items, ToGo(inner))
		}
		return items
	}
	return nil
}

// FromGo is the reverse of ToGo.
func FromGo(data any) cty.Value {
	switch d := data.(type) {
	case nil:
		return Null()
	case cty.Value:
		return d
	case string:
		return cty.StringVal(d)
	case bool:
		return cty.BoolVal(d)
	case int:
		return Int(d)
	case int64:
		return cty.NumberIntVal(d)
	case float64:
		return Float(d)
	case []string:
		return Strings(d)
	case []any:
		items := make([]cty.Value, len(d))
		for i, inner := range d {
			items[i] = FromGo(inner)
		}
		return cty.TupleVal(items)
	case map[string]any:
		fields := make(map[string]cty.Value, len(d))
		for key, inner := range d {
			fields[key] = FromGo(inner)
		}
		return cty.ObjectVal(fields)
	}
	return cty.StringVal(fmt.Sprint(data))
}

// Equal compares by content, so a list equals a tuple with the same items.
func Equal(a, b cty.Value) bool {
	if IsString(a) && IsString(b) {
		return a.AsString() == b.AsString()
	}
	return JSON(a) == JSON(b)
}

// Whole reads an integer from a number or its text.
func Whole(v cty.Value) (int, error) {
	if !v.IsKnown() {
		return 0, ErrUnknown
	}
	n, err := strconv.Atoi(strings.TrimSpace(Text(v)))
	if err != nil {
		return 0, fmt.Errorf("a whole number is needed, not %s", JSON(v))
	}
	return n, nil
}
