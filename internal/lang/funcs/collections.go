package funcs

import (
	"errors"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// collections holds the functions on lists and maps. Unlike cty's, they take mixed items, as YAML gives them.
func collections() map[string]value.Func {
	return map[string]value.Func{
		"length": Define("value", func(a Args) (value.Value, error) {
			if v := a.Value("value"); v.IsList() || v.IsMap() {
				return value.Int(v.Len()), nil
			}
			return value.Int(utf8.RuneCountInString(a.Text("value"))), nil
		}),
		"contains": Define("list value", func(a Args) (value.Value, error) {
			return value.Bool(a.indexOf("list", a.Value("value")) >= 0), nil
		}),
		"index": Define("list value", func(a Args) (value.Value, error) {
			if i := a.indexOf("list", a.Value("value")); i >= 0 {
				return value.Int(i), nil
			}
			return value.Null(), errors.New("the list has no such item")
		}),
		"lookup": Define("map key default...", func(a Args) (value.Value, error) {
			found, err := a.Value("map").Step(a.Value("key"), "the map")
			if value.IsUndefined(err) && len(a.rest) == 1 {
				return a.rest[0], nil
			}
			return found, err
		}),
		"coalesce": Define("values...", func(a Args) (value.Value, error) {
			for _, v := range a.rest {
				if !v.IsNull() && v.Text() != "" {
					return v, nil
				}
			}
			return value.Null(), errors.New("every argument is null or empty")
		}),
		"one": Define("list", func(a Args) (value.Value, error) {
			if items := append(a.List("list"), value.Null()); len(items) <= 2 {
				return items[0], nil
			}
			return value.Null(), errors.New("the list has more than one item")
		}),
		"sum": Define("list", func(a Args) (value.Value, error) {
			total := cty.Zero // Its sums are decimal, as those of + are.
			for _, item := range a.List("list") {
				n, err := item.ToNumber()
				if err != nil {
					return value.Null(), err
				}
				total = total.Add(ctyvalue.To(n))
			}
			return ctyvalue.From(total), nil
		}),
		"alltrue":   quantifier(false),
		"anytrue":   quantifier(true),
		"transpose": Define("map", transpose),
		"prune":     Define("value", func(a Args) (value.Value, error) { return prune(a.Value("value")), nil }),
	}
}

func (a Args) indexOf(list string, wanted value.Value) int {
	if at, ok := a.Value(list).IndexOfString(wanted); ok {
		return at
	}
	return slices.IndexFunc(a.items(list), func(item value.Value) bool { return value.Equal(item, wanted) })
}

func quantifier(decisive bool) value.Func {
	return Define("list", func(a Args) (value.Value, error) {
		for _, item := range a.List("list") {
			if yes, err := item.ToBool(); err != nil || yes == decisive {
				return value.Bool(decisive), err
			}
		}
		return value.Bool(!decisive), nil
	})
}

func transpose(a Args) (value.Value, error) {
	fields, lists := a.Map("map").Fields(), map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		for item := range fields[key].Leaves() {
			keys, _ := lists[item.Text()].([]string)
			lists[item.Text()] = append(keys, key)
		}
	}
	return value.FromGo(lists), nil
}

// prune drops a map's null and empty entries, so that a manifest sets only what was given.
func prune(v value.Value) value.Value {
	fields := v.Fields()
	maps.DeleteFunc(fields, func(_ string, inner value.Value) bool {
		return inner.IsNull() || inner.Text() == "" || !inner.IsScalar() && inner.Len() == 0
	})
	return value.Object(fields)
}
