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
		"length": Define("value", length),
		"contains": Define("list value", func(a Args) (value.Value, error) {
			return value.Bool(a.indexOf("list", a.Value("value")) >= 0), nil
		}),
		"index":     Define("list value", index),
		"lookup":    Define("map key default?", lookup),
		"coalesce":  Define("*values", coalesce),
		"one":       Define("list", one),
		"sum":       Define("list", sum),
		"alltrue":   quantifier(false),
		"anytrue":   quantifier(true),
		"transpose": Define("map", transpose),
		"prune":     Define("value", func(a Args) (value.Value, error) { return prune(a.Value("value")), nil }),
	}
}

func length(a Args) (value.Value, error) {
	if v := a.Value("value"); v.IsList() || v.IsMap() {
		return value.Int(v.Len()), nil
	}
	return value.Int(utf8.RuneCountInString(a.Text("value"))), nil
}

func index(a Args) (value.Value, error) {
	if i := a.indexOf("list", a.Value("value")); i >= 0 {
		return value.Int(i), nil
	}
	return value.Null(), errors.New("the list has no such item")
}

func lookup(a Args) (value.Value, error) {
	found, err := a.Value("map").Step(a.Value("key"), "the map")
	if value.IsUndefined(err) && a.Given("default") {
		return a.Value("default"), nil
	}
	return found, err
}

func coalesce(a Args) (value.Value, error) {
	for _, v := range a.Rest {
		if !v.IsNull() && v.Text() != "" {
			return v, nil
		}
	}
	return value.Null(), errors.New("every argument is null or empty")
}

func one(a Args) (value.Value, error) {
	switch items := a.items("list"); len(items) {
	case 0:
		return value.Null(), nil
	case 1:
		return items[0], nil
	}
	return value.Null(), errors.New("the list has more than one item")
}

// sum is decimal, as + is.
func sum(a Args) (value.Value, error) {
	total := cty.Zero
	for _, item := range a.items("list") {
		n, err := item.ToNumber()
		if err != nil {
			return value.Null(), err
		}
		total = total.Add(ctyvalue.To(n))
	}
	return ctyvalue.From(total), nil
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
