package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/zclconf/go-cty/cty"
)

// parseJSON comes before YAML because tabs and some escapes are valid in JSON only.
func parseJSON(file string, text []byte) (*Node, bool) {
	if start := bytes.TrimSpace(text); len(start) == 0 || start[0] != '{' && start[0] != '[' || !json.Valid(start) {
		return nil, false
	}
	node, err := newJSONReader(file, text).read(0)
	return node, err == nil
}

// FromJSON reads JSON as plain data.
func FromJSON(text string) (cty.Value, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return cty.NilVal, fmt.Errorf("invalid JSON: %w", err)
	}
	node, err := newJSONReader("", []byte(text)).read(0)
	if err != nil {
		return cty.NilVal, err
	}
	return node.Raw(), nil
}

type jsonReader struct {
	*json.Decoder
	file         string
	text         []byte
	line, offset int
	count        int
}

func newJSONReader(file string, text []byte) *jsonReader {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	return &jsonReader{Decoder: decoder, file: file, text: text, line: 1}
}

func (r *jsonReader) read(depth int) (*Node, error) {
	if depth > maxNesting {
		return nil, errors.New("JSON is nested too deeply")
	}
	if r.count++; r.count > MaxValues {
		return nil, fmt.Errorf("too many values in the JSON. The limit is %d", MaxValues)
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	end := int(r.InputOffset())
	r.line, r.offset = r.line+bytes.Count(r.text[r.offset:end], []byte("\n")), end
	node := &Node{File: r.file, Line: r.line}
	switch t := token.(type) {
	case string:
		return TextNode(t, r.file, r.line), nil
	case json.Number:
		if strings.ContainsAny(string(t), ".eE") {
			f, err := t.Float64()
			node.Value = Float(f)
			return node, err
		}
		node.Value, err = cty.ParseNumberVal(string(t))
		return node, err
	case json.Delim:
		return r.collection(node, t == '{', depth)
	}
	node.Value = FromGo(token)
	return node, nil
}

func (r *jsonReader) collection(node *Node, isMap bool, depth int) (*Node, error) {
	node.Form = List
	if isMap {
		node.Form = Map
	}
	for r.More() {
		if isMap {
			key, err := r.Token()
			if err != nil {
				return nil, err
			}
			node.Keys = append(node.Keys, key.(string))
		}
		item, err := r.read(depth + 1)
		if err != nil {
			return nil, err
		}
		node.Items = append(node.Items, item)
	}
	_, err := r.Token()
	// This is how ansible-inventory writes !unsafe and !vault values.
	if len(node.Keys) == 1 && r.file != "" && len(node.Items[0].Items) == 0 && IsString(node.Items[0].Raw()) {
		switch inner := node.Items[0]; node.Keys[0] {
		case "__ansible_unsafe":
			inner.Form = Literal
			return inner, err
		case "__ansible_vault":
			inner.Form = Encrypted
			return inner, err
		}
	}
	return node, err
}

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
		if first = false; isMap {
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
