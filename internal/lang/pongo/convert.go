package pongo

import (
	"strings"

	"github.com/flosch/pongo2/v6"

	"github.com/runner/runner/internal/value"
)

// pongo2 cannot tell nil from a missing name, so these empty, false values stand in.
type (
	pongoNull    string
	pongoUnknown string
)

// secrets carries the secret mark across the library, which takes plain Go values: what comes back from it is marked
// again if it holds a secret that went in.
type secrets struct {
	handedOver map[string]bool
	// printed is the secrets that went into the output.
	printed []value.Value
}

func (s *secrets) toPongo(v value.Value) any {
	if v.HasSecret() {
		if s.handedOver == nil {
			s.handedOver = map[string]bool{}
		}
		for leaf := range v.Leaves() {
			if leaf.HasSecret() && leaf.Text() != "" {
				s.handedOver[leaf.Text()] = true
			}
		}
	}
	return withNulls(v.ToGo())
}

func withNulls(data any) any {
	switch d := data.(type) {
	case nil:
		return pongoNull("")
	case []any:
		for i, inner := range d {
			d[i] = withNulls(inner)
		}
	case map[string]any:
		for key, inner := range d {
			d[key] = withNulls(inner)
		}
	}
	return data
}

func (s *secrets) fromPongo(data any) value.Value {
	if len(s.handedOver) == 0 {
		return fromPongo(data)
	}
	return fromPongo(data).MapLeaves(func(leaf value.Value) value.Value {
		// A macro's output may hold a secret among other text. A short one would be found in any text.
		const shortest = 4
		for text := range s.handedOver {
			if leaf.IsScalar() && leaf.Text() == text || len(text) >= shortest && strings.Contains(leaf.AsString(), text) {
				return leaf.MarkSecret()
			}
		}
		return leaf
	})
}

func (s *secrets) fromPongoAll(args []*pongo2.Value) []value.Value {
	values := make([]value.Value, len(args))
	for i, arg := range args {
		values[i] = s.fromPongo(arg)
	}
	return values
}

func fromPongo(data any) value.Value {
	switch d := data.(type) {
	case *pongo2.Value:
		return fromPongo(d.Interface())
	case pongoNull:
		return value.Null()
	case pongoUnknown:
		return value.Unknown()
	case []any:
		items := make([]value.Value, len(d))
		for i, item := range d {
			items[i] = fromPongo(item)
		}
		return value.List(items...)
	case map[string]any:
		fields := make(map[string]value.Value, len(d))
		for key, inner := range d {
			fields[key] = fromPongo(inner)
		}
		return value.Object(fields)
	}
	return value.FromGo(data)
}
