package value

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/source"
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
func FromJSON(text string) (Value, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		return Value{}, fmt.Errorf("invalid JSON: %w", err)
	}
	node, err := newJSONReader("", []byte(text)).read(0)
	if err != nil {
		return Value{}, err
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
	r.count++
	if r.count > MaxValues {
		return nil, fmt.Errorf("too many values in the JSON. The limit is %d", MaxValues)
	}
	token, err := r.Token()
	if err != nil {
		return nil, err
	}
	end := int(r.InputOffset())
	r.line = r.line + bytes.Count(r.text[r.offset:end], []byte("\n"))
	r.offset = end
	node := &Node{Where: source.Line(r.file, r.line)}
	switch t := token.(type) {
	case string:
		return TextNode(t, node.Where), nil
	case json.Number:
		if strings.ContainsAny(string(t), ".eE") {
			f, err := t.Float64()
			node.Value = Float(f)
			return node, err
		}
		node.Value, err = String(string(t)).ToNumber()
		return node, err
	case json.Delim:
		return r.collection(node, t == '{', depth)
	}
	node.Value = FromGo(token)
	return node, nil
}

func (r *jsonReader) collection(node *Node, isMap bool, depth int) (*Node, error) {
	node.Form = ListForm
	if isMap {
		node.Form = MapForm
	}
	for r.More() {
		if isMap {
			key, err := r.Token()
			if err != nil {
				return nil, err
			}
			node.Keys = append(node.Keys, String(key.(string)))
		}
		item, err := r.read(depth + 1)
		if err != nil {
			return nil, err
		}
		node.Items = append(node.Items, item)
	}
	_, err := r.Token()
	// This is how ansible-inventory writes !unsafe and !vault values.
	if len(node.Keys) == 1 && r.file != "" && len(node.Items[0].Items) == 0 && node.Items[0].Value.IsString() {
		switch inner := node.Items[0]; node.Keys[0].text {
		case "__ansible_unsafe":
			inner.Form = LiteralForm
			return inner, err
		case "__ansible_vault":
			inner.Form = EncryptedForm
			return inner, err
		}
	}
	return node, err
}
