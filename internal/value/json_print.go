package value

import (
	"fmt"
	"strconv"
	"unicode/utf16"

	"github.com/zclconf/go-cty/cty"
)

// JSONStyle says how JSON is spaced.
type JSONStyle struct {
	// Indent above zero puts each entry on a line of its own.
	Indent int
	// Spaced writes ", " and ": ", as Python does.
	Spaced bool
	// ASCII escapes every other character.
	ASCII bool
}

// JSON prints v compactly, in key order, so that YAML 1.1 reads it as the same value.
func JSON(v cty.Value) string { return string(JSONStyle{}.Append(nil, v, 0)) }

// Append adds v to out, as if it stood depth levels deep.
func (s JSONStyle) Append(out []byte, v cty.Value, depth int) []byte {
	switch {
	case !v.IsKnown() || v.IsNull() || v.Type().IsCapsuleType():
		return append(out, "null"...)
	case v.Type() == cty.String:
		return s.Quote(out, v.AsString())
	case v.Type() == cty.Bool:
		return strconv.AppendBool(out, v.True())
	case v.Type() == cty.Number:
		if whole, _, isWhole := number(v); isWhole {
			return strconv.AppendInt(out, int64(whole), 10)
		}
		f := v.AsBigFloat()
		if f.IsInt() && f.MantExp(nil) < 512 {
			return f.Append(out, 'f', 0)
		}
		fraction, _ := f.Float64()
		return strconv.AppendFloat(out, fraction, 'f', -1, 64)
	}
	brackets, isMap := "[]", IsMap(v)
	if isMap {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	first := true
	for key, inner := range v.Elements() {
		out = s.Separate(out, first, depth+1)
		first = false
		if isMap {
			out = append(s.Quote(out, key.AsString()), ':')
			if s.Spaced || s.Indent > 0 {
				out = append(out, ' ')
			}
		}
		out = s.Append(out, inner, depth+1)
	}
	if !first {
		out = s.Separate(out, true, depth)
	}
	return append(out, brackets[1])
}

// Separate adds what goes before an entry.
func (s JSONStyle) Separate(out []byte, first bool, depth int) []byte {
	if !first {
		out = append(out, ',')
	}
	if s.Indent > 0 {
		out = append(out, '\n')
		for range depth * s.Indent {
			out = append(out, ' ')
		}
	} else if s.Spaced && !first {
		out = append(out, ' ')
	}
	return out
}

// Quote adds a string, escaping also what YAML would take for a line end or refuse.
func (s JSONStyle) Quote(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r >= ' ' && r < 0x7f:
			out = append(out, byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case r == '\r':
			out = append(out, `\r`...)
		case s.ASCII || r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff:
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}
