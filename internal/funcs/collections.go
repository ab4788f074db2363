package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/ctyvalue"
	"github.com/runner/runner/internal/value"
)

// collections holds the functions on lists and maps. Unlike cty's, they take mixed items, as YAML gives them.
func collections() map[string]value.Func {
	unique := Define("list", func(a Args) (value.Value, error) { return value.List(distinct(a.List("list"))...), nil })
	return map[string]value.Func{
		"distinct": unique,
		"unique":   unique,
		"length": Define("value", func(a Args) (value.Value, error) {
			if v := a.Value("value"); v.IsList() || v.IsMap() {
				return value.Int(v.Len()), nil
			}
			return value.Int(utf8.RuneCountInString(a.Text("value"))), nil
		}),
		"contains": Define("list value", func(a Args) (value.Value, error) {
			return value.Bool(indexOf(a.items("list"), a.Value("value")) >= 0), nil
		}),
		"index": Define("list value", func(a Args) (value.Value, error) {
			if i := indexOf(a.items("list"), a.Value("value")); i >= 0 {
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
		"alltrue": quantifier(false),
		"anytrue": quantifier(true),
		"flatten": Define("list levels?", func(a Args) (value.Value, error) {
			return value.List(flatten(a.List("list"), a.IntOr("levels", -1))...), nil
		}),
		"transpose": Define("map", transpose),
		"merge":     Define("maps...", func(a Args) (value.Value, error) { return combine(a.rest, false, "replace") }),
		"deepmerge": Define("maps...", func(a Args) (value.Value, error) { return combine(a.rest, true, "replace") }),
		"combine": Define("maps... recursive= list_merge=", func(a Args) (value.Value, error) {
			return combine(flatten(a.rest, 1), a.Flag("recursive"), a.TextOr("list_merge", "replace"))
		}),
		"prune": Define("value", func(a Args) (value.Value, error) { return prune(a.Value("value")), nil }),
		"dict2items": Define("map key_name? value_name?", func(a Args) (value.Value, error) {
			var items []value.Value
			for key, inner := range a.Map("map").Sorted() {
				items = append(items, value.Object(map[string]value.Value{
					a.TextOr("key_name", "key"): value.String(key), a.TextOr("value_name", "value"): inner,
				}))
			}
			return value.List(items...), nil
		}),
		"items2dict": Define("list key_name? value_name?", func(a Args) (value.Value, error) {
			fields := map[string]value.Value{}
			for _, item := range a.List("list") {
				key, keyErr := item.Step(value.String(a.TextOr("key_name", "key")), "an item")
				inner, err := item.Step(value.String(a.TextOr("value_name", "value")), "an item")
				if err := errors.Join(keyErr, err); err != nil {
					return value.Null(), err
				}
				fields[key.Text()] = inner
			}
			return value.Object(fields), nil
		}),
		"union":                sets(func(inA, inB bool) bool { return true }),
		"intersect":            sets(func(inA, inB bool) bool { return inA && inB }),
		"difference":           sets(func(_, inB bool) bool { return !inB }),
		"symmetric_difference": sets(func(inA, inB bool) bool { return inA != inB }),
		"zip": Define("a b", func(a Args) (value.Value, error) {
			var pairs []value.Value
			left, right := a.List("a"), a.List("b")
			for i := range min(len(left), len(right)) {
				pairs = append(pairs, value.List(left[i], right[i]))
			}
			return value.List(pairs...), nil
		}),
		"product": Define("a b", func(a Args) (value.Value, error) {
			var pairs []value.Value
			for _, left := range a.List("a") {
				for _, right := range a.List("b") {
					pairs = append(pairs, value.List(left, right))
				}
			}
			return value.List(pairs...), nil
		}),
	}
}

func indexOf(items []value.Value, wanted value.Value) int {
	return slices.IndexFunc(items, func(item value.Value) bool { return value.Equal(item, wanted) })
}

func distinct(items []value.Value) []value.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item value.Value) bool {
		key := item.JSON()
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

func sets(keep func(inA, inB bool) bool) value.Func {
	members := func(items []value.Value) map[string]bool {
		set := map[string]bool{}
		for _, item := range items {
			set[item.JSON()] = true
		}
		return set
	}
	return Define("a b", func(a Args) (value.Value, error) {
		left, right := a.List("a"), a.List("b")
		inA, inB := members(left), members(right)
		return value.List(slices.DeleteFunc(distinct(slices.Concat(left, right)), func(item value.Value) bool {
			key := item.JSON()
			return !keep(inA[key], inB[key])
		})...), nil
	})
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

func flatten(items []value.Value, levels int) []value.Value {
	var flat []value.Value
	for _, item := range items {
		if item.IsList() && levels != 0 {
			flat = append(flat, flatten(item.Items(), levels-1)...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

func transpose(a Args) (value.Value, error) {
	fields, lists := a.Map("map").Fields(), map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		for _, item := range flatten([]value.Value{fields[key]}, 1) {
			keys, _ := lists[item.Text()].([]string)
			lists[item.Text()] = append(keys, key)
		}
	}
	return value.FromGo(lists), nil
}

func combine(layers []value.Value, recursive bool, lists string) (value.Value, error) {
	var merged value.MapBuilder
	for _, layer := range layers {
		if !layer.IsNull() && !layer.IsMap() {
			return value.Null(), fmt.Errorf("only maps can be merged, not %s", layer.Describe())
		}
		for key, newer := range layer.Entries() {
			key = key.Like(value.String(key.KeyName()))
			older, exists := merged.Get(key)
			var err error
			switch {
			case exists && recursive && older.IsMap() && newer.IsMap():
				newer, err = combine([]value.Value{older, newer}, true, lists)
			case exists && older.IsList() && newer.IsList():
				newer, err = mergeLists(older.Items(), newer.Items(), lists)
			}
			if err != nil {
				return value.Null(), err
			}
			merged.Put(key, newer)
		}
	}
	return merged.Value(), nil
}

func mergeLists(older, newer []value.Value, how string) (value.Value, error) {
	if how == "append_rp" || how == "prepend_rp" {
		older = slices.DeleteFunc(slices.Clone(older), func(item value.Value) bool { return indexOf(newer, item) >= 0 })
	}
	switch how {
	case "replace":
		return value.List(newer...), nil
	case "keep":
		return value.List(older...), nil
	case "append", "append_rp":
		return value.List(slices.Concat(older, newer)...), nil
	case "prepend", "prepend_rp":
		return value.List(slices.Concat(newer, older)...), nil
	}
	return value.Null(), fmt.Errorf("unknown list_merge %q", how)
}

// prune drops a map's null and empty entries, so that a manifest sets only what was given.
func prune(v value.Value) value.Value {
	fields := v.Fields()
	maps.DeleteFunc(fields, func(_ string, inner value.Value) bool {
		return inner.IsNull() || inner.Text() == "" || !inner.IsScalar() && inner.Len() == 0
	})
	return value.Object(fields)
}
