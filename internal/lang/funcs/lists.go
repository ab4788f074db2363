package funcs

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// lists holds Terraform's functions that pick, order and join items without looking into them.
func lists() map[string]value.Func {
	return map[string]value.Func{
		"concat": DefineShallow("*lists", func(a Args) (value.Value, error) {
			var items []value.Value
			for _, list := range a.restLists() {
				items = append(items, list...)
			}
			return value.List(items...), nil
		}),
		"coalescelist": DefineShallow("*lists", func(a Args) (value.Value, error) {
			for _, list := range a.Rest {
				if list.IsList() && list.Len() > 0 {
					return list, nil
				}
				if !list.IsList() && !list.IsNull() {
					return value.Null(), fmt.Errorf("only lists can be given, not %s", list.Describe())
				}
			}
			return value.Null(), errors.New("every list is null or empty")
		}),
		"compact": Define("list", func(a Args) (value.Value, error) {
			given := slices.DeleteFunc(a.List("list"), func(item value.Value) bool { return item.IsNull() || item.Text() == "" })
			return value.List(asStrings(given)...), nil
		}),
		"sort": Define("list", func(a Args) (value.Value, error) {
			items := asStrings(a.List("list"))
			slices.SortFunc(items, func(x, y value.Value) int { return strings.Compare(x.AsString(), y.AsString()) })
			return value.List(items...), nil
		}),
		"reverse": DefineShallow("list", func(a Args) (value.Value, error) {
			items := a.List("list")
			slices.Reverse(items)
			return value.List(items...), nil
		}),
		"element": DefineShallow("list index", func(a Args) (value.Value, error) {
			if items := a.items("list"); len(items) > 0 {
				return items[(a.Int("index")%len(items)+len(items))%len(items)], nil
			}
			return value.Null(), errors.New("the list is empty")
		}),
		"slice": DefineShallow("list start end", func(a Args) (value.Value, error) {
			items, start, end := a.items("list"), a.Int("start"), a.Int("end")
			if start < 0 || start > end || end > len(items) {
				return value.Null(), fmt.Errorf("a list of %d items has no part from %d to %d", len(items), start, end)
			}
			return value.List(items[start:end]...), nil
		}),
		"chunklist": DefineShallow("list size", chunkList),
		"keys": DefineShallow("map", func(a Args) (value.Value, error) {
			return fromEntries(a, func(key string, _ value.Value) value.Value { return value.String(key) }), nil
		}),
		"values": DefineShallow("map", func(a Args) (value.Value, error) {
			return fromEntries(a, func(_ string, item value.Value) value.Value { return item }), nil
		}),
		"zipmap": DefineShallow("keys values", zipMap),
		"range":  Define("first second? step?", numberRange),
		"join": Define("separator list *lists", func(a Args) (value.Value, error) {
			items := slices.Concat(append([][]value.Value{a.items("list")}, a.restLists()...)...)
			return value.String(strings.Join(value.List(asStrings(items)...).Texts(), a.Text("separator"))), nil
		}),
		"split": Define("separator text", func(a Args) (value.Value, error) {
			return value.Strings(strings.Split(a.Text("text"), a.Text("separator"))), nil
		}),
	}
}

func asStrings(items []value.Value) []value.Value {
	texts := make([]value.Value, len(items))
	for i, item := range items {
		if !item.IsScalar() {
			signature.Refuse(fmt.Errorf("item %d must be a string, not %s", i, item.Describe()))
		}
		texts[i] = item.Like(value.String(item.Text()))
	}
	return texts
}

func fromEntries(a Args, pick func(key string, item value.Value) value.Value) value.Value {
	var items []value.Value
	for key, item := range a.Map("map").Sorted() {
		items = append(items, pick(key, item))
	}
	return value.List(items...)
}

func chunkList(a Args) (value.Value, error) {
	items, size := a.items("list"), a.Int("size")
	if size < 0 {
		return value.Null(), errors.New("the size must not be negative")
	}
	if size == 0 {
		size = max(len(items), 1)
	}
	var chunks []value.Value
	for chunk := range slices.Chunk(items, size) {
		chunks = append(chunks, value.List(chunk...))
	}
	return value.List(chunks...), nil
}

func zipMap(a Args) (value.Value, error) {
	keys, items := a.items("keys"), a.items("values")
	if len(keys) != len(items) {
		return value.Null(), fmt.Errorf("there are %d keys and %d values", len(keys), len(items))
	}
	if !a.Value("keys").IsWhollyKnown() {
		return value.Unknown(), nil
	}
	var entries value.MapBuilder
	for i, key := range asStrings(keys) {
		entries.Put(key, items[i])
	}
	return entries.Value(), nil
}

// numberRange is Terraform's range, without its limit of 1,024 items.
func numberRange(a Args) (value.Value, error) {
	start, end := value.Int(0), a.Number("first")
	if a.Has("second") {
		start, end = end, a.Number("second")
	}
	step := value.Int(1)
	if a.Has("step") {
		step = a.Number("step")
	} else if end.AsFloat() < start.AsFloat() {
		step = value.Int(-1)
	}
	switch count := (end.AsFloat() - start.AsFloat()) / step.AsFloat(); {
	case step.AsFloat() == 0 || count < 0:
		return value.Null(), errors.New("the step never leads to the end")
	case !(count <= value.MaxValues):
		return value.Null(), value.ErrTooLarge
	}
	var items []value.Value
	at, last, by := ctyvalue.To(start), ctyvalue.To(end).AsBigFloat(), ctyvalue.To(step)
	for ; at.AsBigFloat().Cmp(last) == -by.AsBigFloat().Sign() && len(items) < value.MaxValues; at = at.Add(by) {
		items = append(items, ctyvalue.From(at))
	}
	return value.List(items...), nil
}
