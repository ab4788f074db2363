package funcs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

// collections holds the functions on lists and maps. Unlike cty's, they take mixed items, as YAML gives them.
func collections() map[string]Func {
	unique := Define("list", func(a Args) (cty.Value, error) { return cty.TupleVal(distinct(a.List("list"))), nil })
	return map[string]Func{
		"distinct": unique,
		"unique":   unique,
		"length": Define("value", func(a Args) (cty.Value, error) {
			if v := a.Value("value"); value.IsList(v) || value.IsMap(v) {
				return value.Int(v.LengthInt()), nil
			}
			return value.Int(utf8.RuneCountInString(a.Text("value"))), nil
		}),
		"contains": Define("list value", func(a Args) (cty.Value, error) {
			return cty.BoolVal(indexOf(a.List("list"), a.Value("value")) >= 0), nil
		}),
		"index": Define("list value", func(a Args) (cty.Value, error) {
			if i := indexOf(a.List("list"), a.Value("value")); i >= 0 {
				return value.Int(i), nil
			}
			return cty.NilVal, errors.New("the list has no such item")
		}),
		"lookup": Define("map key default...", func(a Args) (cty.Value, error) {
			found, err := value.Step(a.Value("map"), a.Value("key"), "the map")
			if value.IsUndefined(err) && len(a.rest) == 1 {
				return a.rest[0], nil
			}
			return found, err
		}),
		"coalesce": Define("values...", func(a Args) (cty.Value, error) {
			for _, v := range a.rest {
				if !v.IsNull() && value.Text(v) != "" {
					return v, nil
				}
			}
			return cty.NilVal, errors.New("every argument is null or empty")
		}),
		"one": Define("list", func(a Args) (cty.Value, error) {
			if items := append(a.List("list"), value.Null()); len(items) <= 2 {
				return items[0], nil
			}
			return cty.NilVal, errors.New("the list has more than one item")
		}),
		"sum": Define("list", func(a Args) (cty.Value, error) {
			total := cty.Zero
			for _, item := range a.List("list") {
				n, err := cty.ParseNumberVal(value.Text(item))
				if err != nil {
					return cty.NilVal, err
				}
				total = total.Add(n)
			}
			return total, nil
		}),
		"alltrue": quantifier(false),
		"anytrue": quantifier(true),
		"flatten": Define("list levels?", func(a Args) (cty.Value, error) {
			return cty.TupleVal(flatten(a.List("list"), a.IntOr("levels", -1))), nil
		}),
		"transpose": Define("map", transpose),
		"merge":     Define("maps...", func(a Args) (cty.Value, error) { return combine(a.rest, false, "replace") }),
		"deepmerge": Define("maps...", func(a Args) (cty.Value, error) { return combine(a.rest, true, "replace") }),
		"combine": Define("maps... recursive= list_merge=", func(a Args) (cty.Value, error) {
			return combine(flatten(a.rest, 1), a.Flag("recursive"), a.TextOr("list_merge", "replace"))
		}),
		"prune": Define("value", func(a Args) (cty.Value, error) { return prune(a.Value("value")), nil }),
		"dict2items": Define("map key_name? value_name?", func(a Args) (cty.Value, error) {
			var items []cty.Value
			fields := a.Map("map")
			for _, key := range slices.Sorted(maps.Keys(fields)) {
				items = append(items, cty.ObjectVal(map[string]cty.Value{
					a.TextOr("key_name", "key"): cty.StringVal(key), a.TextOr("value_name", "value"): fields[key],
				}))
			}
			return cty.TupleVal(items), nil
		}),
		"items2dict": Define("list key_name? value_name?", func(a Args) (cty.Value, error) {
			fields := map[string]cty.Value{}
			for _, item := range a.List("list") {
				key, keyErr := value.Step(item, cty.StringVal(a.TextOr("key_name", "key")), "an item")
				inner, err := value.Step(item, cty.StringVal(a.TextOr("value_name", "value")), "an item")
				if err := errors.Join(keyErr, err); err != nil {
					return cty.NilVal, err
				}
				fields[value.Text(key)] = inner
			}
			return cty.ObjectVal(fields), nil
		}),
		"union":                sets(func(inA, inB bool) bool { return true }),
		"intersect":            sets(func(inA, inB bool) bool { return inA && inB }),
		"difference":           sets(func(_, inB bool) bool { return !inB }),
		"symmetric_difference": sets(func(inA, inB bool) bool { return inA != inB }),
		"zip": Define("a b", func(a Args) (cty.Value, error) {
			var pairs []cty.Value
			left, right := a.List("a"), a.List("b")
			for i := range min(len(left), len(right)) {
				pairs = append(pairs, cty.TupleVal([]cty.Value{left[i], right[i]}))
			}
			return cty.TupleVal(pairs), nil
		}),
		"product": Define("a b", func(a Args) (cty.Value, error) {
			var pairs []cty.Value
			for _, left := range a.List("a") {
				for _, right := range a.List("b") {
					pairs = append(pairs, cty.TupleVal([]cty.Value{left, right}))
				}
			}
			return cty.TupleVal(pairs), nil
		}),
	}
}

func indexOf(items []cty.Value, wanted cty.Value) int {
	return slices.IndexFunc(items, func(item cty.Value) bool { return value.Equal(item, wanted) })
}

func distinct(items []cty.Value) []cty.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(items, func(item cty.Value) bool {
		key := value.JSON(item)
		repeat := seen[key]
		seen[key] = true
		return repeat
	})
}

func sets(keep func(inA, inB bool) bool) Func {
	members := func(items []cty.Value) map[string]bool {
		set := map[string]bool{}
		for _, item := range items {
			set[value.JSON(item)] = true
		}
		return set
	}
	return Define("a b", func(a Args) (cty.Value, error) {
		left, right := a.List("a"), a.List("b")
		inA, inB := members(left), members(right)
		return cty.TupleVal(slices.DeleteFunc(distinct(slices.Concat(left, right)), func(item cty.Value) bool {
			key := value.JSON(item)
			return !keep(inA[key], inB[key])
		})), nil
	})
}

func quantifier(decisive bool) Func {
	return Define("list", func(a Args) (cty.Value, error) {
		for _, item := range a.List("list") {
			if yes, err := value.Bool(item); err != nil || yes == decisive {
				return cty.BoolVal(decisive), err
			}
		}
		return cty.BoolVal(!decisive), nil
	})
}

func flatten(items []cty.Value, levels int) []cty.Value {
	var flat []cty.Value
	for _, item := range items {
		if value.IsList(item) && levels != 0 {
			flat = append(flat, flatten(item.AsValueSlice(), levels-1)...)
		} else {
			flat = append(flat, item)
		}
	}
	return flat
}

func transpose(a Args) (cty.Value, error) {
	fields, lists := a.Map("map"), map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		for _, item := range flatten([]cty.Value{fields[key]}, 1) {
			keys, _ := lists[value.Text(item)].([]string)
			lists[value.Text(item)] = append(keys, key)
		}
	}
	return value.FromGo(lists), nil
}

func combine(layers []cty.Value, recursive bool, lists string) (cty.Value, error) {
	merged := map[string]cty.Value{}
	for _, layer := range layers {
		if !layer.IsNull() && !value.IsMap(layer) {
			return cty.NilVal, fmt.Errorf("only maps can be merged, not %s", value.Kind(layer))
		}
		for key, newer := range value.Fields(layer) {
			older, exists := merged[key]
			var err error
			switch {
			case exists && recursive && value.IsMap(older) && value.IsMap(newer):
				newer, err = combine([]cty.Value{older, newer}, true, lists)
			case exists && value.IsList(older) && value.IsList(newer):
				newer, err = mergeLists(older.AsValueSlice(), newer.AsValueSlice(), lists)
			}
			if err != nil {
				return cty.NilVal, err
			}
			merged[key] = newer
		}
	}
	return cty.ObjectVal(merged), nil
}

func mergeLists(older, newer []cty.Value, how string) (cty.Value, error) {
	if how == "append_rp" || how == "prepend_rp" {
		older = slices.DeleteFunc(older, func(item cty.Value) bool { return indexOf(newer, item) >= 0 })
	}
	switch how {
	case "replace":
		return cty.TupleVal(newer), nil
	case "keep":
		return cty.TupleVal(older), nil
	case "append", "append_rp":
		return cty.TupleVal(slices.Concat(older, newer)), nil
	case "prepend", "prepend_rp":
		return cty.TupleVal(slices.Concat(newer, older)), nil
	}
	return cty.NilVal, fmt.Errorf("unknown list_merge %q", how)
}

// prune drops a map's null and empty entries, so that a manifest sets only what was given.
func prune(v cty.Value) cty.Value {
	fields := value.Fields(v)
	maps.DeleteFunc(fields, func(_ string, inner cty.Value) bool {
		return inner.IsNull() || value.Text(inner) == "" || inner.CanIterateElements() && inner.LengthInt() == 0
	})
	return cty.ObjectVal(fields)
}
