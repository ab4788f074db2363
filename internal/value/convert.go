package value

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Text prints a scalar as YAML reads it, and anything else as JSON.
func (v Value) Text() string {
	if v.kind == StringKind {
		return v.text
	}
	return v.JSON()
}

// Mask stands in for a secret.
const Mask = "********"

// Shown prints v for an error message: as JSON, with a mask for whatever is marked as secret.
func (v Value) Shown() string {
	if slices.ContainsFunc(v.Keys(), Value.HasSecret) {
		return Mask
	}
	return v.MapLeaves(func(leaf Value) Value {
		if leaf.HasSecret() {
			return String(Mask)
		}
		return leaf
	}).JSON()
}

// ToBool reads the spellings of true and false that INI files and -e produce.
func (v Value) ToBool() (bool, error) {
	switch {
	case v.kind == BoolKind:
		return v.IsTrue(), nil
	case !v.IsKnown():
		return false, ErrUnknown
	case !v.IsScalar():
		return false, fmt.Errorf("true or false is needed, not %s", v.Describe())
	}
	switch strings.ToLower(strings.TrimSpace(v.wholeText())) {
	case "true", "yes", "on", "y", "t", "1":
		return true, nil
	case "false", "no", "off", "n", "f", "0":
		return false, nil
	}
	return false, fmt.Errorf("true or false is needed, not %s", v.Shown())
}

// wholeText is Text, but without the point of a float that is whole.
func (v Value) wholeText() string {
	if v.kind == FloatKind {
		return strings.TrimSuffix(v.Text(), ".0")
	}
	return v.Text()
}

// ToInt reads a whole number from a number or its text.
func (v Value) ToInt() (int, error) {
	if !v.IsKnown() {
		return 0, ErrUnknown
	}
	if n, ok := v.AsInt(); ok && v.kind == IntKind {
		return int(n), nil
	}
	n, err := strconv.Atoi(strings.TrimSpace(v.wholeText()))
	if err != nil {
		return 0, fmt.Errorf("a whole number is needed, not %s", v.Shown())
	}
	return n, nil
}

// ToNumber reads a number from a number or its decimal text.
func (v Value) ToNumber() (Value, error) {
	if v.IsNumber() || !v.IsKnown() {
		return v, nil
	}
	// Python reads 4,300 digits, and modules return numbers as long as an RSA key's modulus.
	const longest = len("-") + 4300
	if text := strings.TrimSpace(v.AsString()); len(text) <= longest && strings.Trim(text, "+-.0123456789eE") == "" {
		if n, ok := new(big.Int).SetString(text, 10); ok {
			return v.Like(BigInt(n)), nil
		}
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return v.Like(Number(f)), nil
		}
	}
	return Value{}, fmt.Errorf("a number is needed, not %s", v.Shown())
}

// Number makes an integer if f is whole, else a float. HCL has only one kind of number.
func Number(f float64) Value {
	if f != math.Trunc(f) || math.IsInf(f, 0) {
		return Float(f)
	}
	whole, _ := new(big.Int).SetString(strconv.FormatFloat(f, 'f', -1, 64), 10)
	return BigInt(whole)
}

// Like returns converted, which is v in another form, with v's position and secret mark.
func (v Value) Like(converted Value) Value {
	converted.at = v.at
	if v.IsScalar() && v.HasSecret() {
		return converted.MarkSecret()
	}
	return converted
}

// ToDuration reads a number of seconds, or a text such as "6m".
func (v Value) ToDuration() (time.Duration, error) {
	if !v.IsKnown() {
		return 0, ErrUnknown
	}
	text := v.Text()
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return 0, fmt.Errorf(`a number of seconds or a duration such as "90s" or "6m" is needed, not %s`, v.Shown())
	}
	return d, nil
}

// ToGo converts to the maps, slices and scalars that libraries take. Unknown values become nil.
func (v Value) ToGo() any {
	switch v.kind {
	case StringKind:
		return v.text
	case BoolKind:
		return v.IsTrue()
	case IntKind, FloatKind:
		if n, ok := v.AsInt(); ok {
			return int(n)
		}
		return v.AsFloat()
	case MapKind:
		fields := make(map[string]any, v.Len())
		for key, item := range v.Entries() {
			fields[key.KeyName()] = item.ToGo()
		}
		return fields
	case ListKind:
		items := make([]any, v.Len())
		for i, item := range v.Items() {
			items[i] = item.ToGo()
		}
		return items
	}
	return nil
}

// FromGo is the reverse of ToGo.
func FromGo(data any) Value {
	switch d := data.(type) {
	case nil:
		return Null()
	case Value:
		return d
	case string:
		return String(d)
	case bool:
		return Bool(d)
	case int:
		return Int(d)
	case int64:
		return Int(d)
	case float64:
		return Float(d)
	case []string:
		return Strings(d)
	case []any:
		items := make([]Value, len(d))
		for i, inner := range d {
			items[i] = FromGo(inner)
		}
		return List(items...)
	case map[string]any:
		fields := make(map[string]Value, len(d))
		for key, inner := range d {
			fields[key] = FromGo(inner)
		}
		return Object(fields)
	}
	return String(fmt.Sprint(data))
}

// Equal compares by content, as HCL and pongo2 do: 1 equals 1.0 but not true, and the order of a map's keys does not count.
func Equal(a, b Value) bool {
	switch {
	case a.IsNumber() && b.IsNumber():
		sameBits := a.kind == b.kind && a.ref == nil && b.ref == nil && a.bits == b.bits
		return sameBits || a.Identity() == b.Identity()
	case a.kind != b.kind || a.Len() != b.Len():
		return false
	case a.IsList():
		return slices.EqualFunc(a.Items(), b.Items(), Equal)
	case a.IsMap():
		return hasEntriesOf(b, a)
	}
	return a.IsTrue() == b.IsTrue() && a.AsString() == b.AsString()
}

func hasEntriesOf(v, other Value) bool {
	for key, wanted := range other.Entries() {
		if item, ok := v.Lookup(key.KeyName()); !ok || !Equal(wanted, item) {
			return false
		}
	}
	return true
}
