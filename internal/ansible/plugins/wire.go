package plugins

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Null, booleans, integers, UTF-8 texts and lists travel as JSON has them. All else is an object with one key, its tag:
// map (keys and values in turn), tuple, float, bytes, date, datetime, omit, template, and the numbered lazy and failure.

// template is the meaning of a text that is still to be rendered, as one in an inventory is. Every other text is data.
type template struct{}

func (template) TypeName() string { return "str" }

func tagged(tag string, content value.Value) value.Value {
	var entry value.MapBuilder
	entry.Set(tag, content)
	return entry.Value()
}

// marshal gives value.ErrUnknown if a part of v is not known.
func (c *call) marshal(v value.Value) (json.RawMessage, error) {
	if !v.IsWhollyKnown() {
		return nil, value.ErrUnknown
	}
	return value.JSONStyle{AsWritten: true}.Append(nil, c.encode(v), 0), nil
}

func (c *call) encode(v value.Value) value.Value {
	switch v.Kind() {
	case value.FloatKind:
		return tagged("float", value.String(strconv.FormatFloat(v.AsFloat(), 'g', -1, 64)))
	case value.StringKind:
		return encodeText(v)
	case value.ListKind, value.MapKind:
		return c.encodeParts(v)
	case value.LazyKind:
		lazy, _ := v.AsLazy()
		c.lazies = append(c.lazies, lazy)
		return tagged("lazy", value.Int(len(c.lazies)-1))
	}
	switch {
	case v.IsOmitted() || python.IsOmit(v):
		return tagged("omit", value.Bool(true))
	case python.FailureOf(v) != nil:
		return tagged("failure", c.failure(python.FailureOf(v)))
	case v.Kind() == value.OpaqueKind:
		return tagged("failure", c.failure(fmt.Errorf("%s cannot be handed to %s", v.Describe(), c.plugin)))
	}
	return v
}

func encodeText(v value.Value) value.Value {
	text := value.String(v.AsString())
	switch meaning := v.Meaning().(type) {
	case value.Time:
		return tagged(meaning.TypeName(), value.String(meaning.ISO("T", "")))
	case template:
		return tagged("template", text)
	}
	if strings.HasPrefix(v.AsString(), value.OmitPrefix) {
		return tagged("omit", value.Bool(true))
	}
	if !utf8.ValidString(v.AsString()) {
		return tagged("bytes", value.String(base64.StdEncoding.EncodeToString([]byte(v.AsString()))))
	}
	return text
}

func (c *call) encodeParts(v value.Value) value.Value {
	var parts []value.Value
	for _, item := range v.Items() {
		parts = append(parts, c.encode(item))
	}
	for key, item := range v.Entries() {
		parts = append(parts, c.encode(key), c.encode(item))
	}
	switch {
	case v.IsMap():
		return tagged("map", value.List(parts...))
	case python.IsTuple(v):
		return tagged("tuple", value.List(parts...))
	}
	return value.List(parts...)
}

// failure gives an error a number, by which Python hands it back.
func (c *call) failure(err error) value.Value {
	c.failures = append(c.failures, err)
	return value.Object(map[string]value.Value{
		"number": value.Int(len(c.failures) - 1), "message": value.String(strings.ToValidUTF8(err.Error(), "?")),
		"undefined": value.Bool(value.IsUndefined(err)), "unreachable": value.Bool(transport.IsUnreachable(err)),
	})
}

func (c *call) unmarshal(encoded json.RawMessage) (value.Value, error) {
	v, err := value.FromJSON(string(encoded))
	if err != nil {
		return value.Null(), fmt.Errorf("the result of %s cannot be used: %w", c.plugin, err)
	}
	return c.decode(v), nil
}

// decode trusts the form of what it gets, which is our own program's.
func (c *call) decode(v value.Value) value.Value {
	if v.IsList() {
		return v.MapItems(func(_, item value.Value) value.Value { return c.decode(item) })
	}
	if !v.IsMap() {
		return v
	}
	content := v.Values()[0]
	switch tag := v.Keys()[0].AsString(); tag {
	case "map":
		var entries value.MapBuilder
		for pair := range slices.Chunk(content.Items(), 2) {
			entries.Put(c.decode(pair[0]), c.decode(pair[1]))
		}
		return entries.Value()
	case "tuple":
		return value.Tuple.Of(c.decode(content).Items()...)
	case "lazy":
		return value.LazyMap(c.lazyAt(content))
	case "failure":
		return python.Fail(c.failures[int(content.AsFloat())])
	default:
		return decodeScalar(tag, content.AsString())
	}
}

func decodeScalar(tag, text string) value.Value {
	switch tag {
	case "float":
		number, _ := strconv.ParseFloat(text, 64)
		return value.Float(number)
	case "bytes":
		data, _ := base64.StdEncoding.DecodeString(text)
		return value.String(string(data))
	case "date":
		at, _ := time.Parse(time.DateOnly, text)
		return value.Time{At: at, DateOnly: true}.Value()
	case "datetime":
		return decodeTime(text)
	case "template":
		return value.Spelled(text, template{})
	}
	return python.Omit()
}

func decodeTime(text string) value.Value {
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return value.Time{At: at, Zoned: true}.Value()
	}
	if at, err := time.Parse("2006-01-02T15:04:05", text); err == nil {
		return value.Time{At: at}.Value()
	}
	return value.String(text) // Its zone has seconds.
}
