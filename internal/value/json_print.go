package value

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf16"
)

// JSONStyle says how JSON is spaced.
type JSONStyle struct {
	// Indent above zero puts each entry on a line of its own.
	Indent int
	// Spaced writes ", " and ": ", as Python does.
	Spaced bool
	// ASCII escapes every other character.
	ASCII bool
	// AsWritten keeps the order of a map's keys, instead of sorting them.
	AsWritten bool
}

// JSON prints v compactly, in key order, so that YAML 1.1 reads it as the same value.
func (v Value) JSON() string { return string(JSONStyle{}.Append(nil, v, 0)) }

// Append adds v to out, as if it stood depth levels deep.
func (s JSONStyle) Append(out []byte, v Value, depth int) []byte {
	switch v.kind {
	case StringKind:
		return s.Quote(out, v.text)
	case BoolKind:
		return strconv.AppendBool(out, v.IsTrue())
	case IntKind:
		if n, ok := v.AsInt(); ok {
			return strconv.AppendInt(out, n, 10)
		}
		return v.AsBigInt().Append(out, 10)
	case FloatKind:
		return s.appendFloat(out, v.AsFloat())
	case ListKind:
		out = append(out, '[')
		for i, item := range v.Items() {
			out = s.Append(s.Separate(out, i == 0, depth+1), item, depth+1)
		}
		return s.end(out, v, depth, ']')
	case MapKind:
		return s.appendMap(out, v, depth)
	}
	return append(out, "null"...)
}

func (s JSONStyle) appendFloat(out []byte, f float64) []byte {
	text := strconv.FormatFloat(f, 'f', -1, 64)
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return s.Quote(out, text)
	}
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return append(out, text...)
}

func (s JSONStyle) appendMap(out []byte, v Value, depth int) []byte {
	out = append(out, '{')
	first := true
	entry := func(name string, item Value) bool {
		out = append(s.Quote(s.Separate(out, first, depth+1), name), ':')
		if s.Spaced || s.Indent > 0 {
			out = append(out, ' ')
		}
		out = s.Append(out, item, depth+1)
		first = false
		return true
	}
	if s.AsWritten {
		v.Entries()(func(key, item Value) bool { return entry(key.Text(), item) })
	} else {
		v.Sorted()(entry)
	}
	return s.end(out, v, depth, '}')
}

func (s JSONStyle) end(out []byte, v Value, depth int, bracket byte) []byte {
	if v.Len() > 0 {
		out = s.Separate(out, true, depth)
	}
	return append(out, bracket)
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
		case s.ASCII || upsetsYAML(r):
			for _, unit := range utf16.AppendRune(nil, r) {
				out = fmt.Appendf(out, `\u%04x`, unit)
			}
		default:
			out = append(out, string(r)...)
		}
	}
	return append(out, '"')
}

// upsetsYAML is true of the characters beyond printable ASCII that YAML takes for a line end, or refuses.
func upsetsYAML(r rune) bool {
	return r <= 0x9f || r == 0x2028 || r == 0x2029 || r == 0xfeff || r == 0xfffe || r == 0xffff
}

// FormatFloat prints a float as Python does: with the fewest digits that tell it from its neighbours, and never as a whole number.
func FormatFloat(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "nan"
	case math.IsInf(f, 0):
		return strings.ToLower(strings.TrimPrefix(fmt.Sprint(f), "+"))
	case size >= 1e16 || size < 1e-4 && f != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}
