package python

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Characters splits a text. A byte that is not UTF-8 counts as one.
func Characters(text string) []string { return strings.Split(text, "") }

// Len is len(v).
func Len(v value.Value) (int, error) {
	if lazy, ok := v.AsLazy(); ok {
		return len(lazy.Keys()), nil
	} else if IsText(v) {
		return utf8.RuneCountInString(v.AsString()), nil
	} else if v.IsList() || v.IsMap() {
		return v.Len(), nil
	}
	return 0, cmp.Or(Check(v), fmt.Errorf("%s has no length", Describe(v)))
}

// Iterate returns a list's items, a map's keys or a text's characters. They are shared: clone them before changing one.
func Iterate(v value.Value) ([]value.Value, error) {
	if lazy, ok := v.AsLazy(); ok {
		return value.Strings(lazy.Keys()).Items(), nil
	}
	switch {
	case v.IsList():
		return v.Items(), nil
	case v.IsMap():
		return v.Keys(), nil
	case !IsText(v):
		return nil, cmp.Or(Check(v), fmt.Errorf("cannot go through the items of %s", Describe(v)))
	case len(v.AsString()) > value.MaxValues:
		return nil, ErrTooLarge
	case v.HasSecret():
		return value.Strings(Characters(v.AsString())).MarkSecret().Items(), nil
	}
	return value.Strings(Characters(v.AsString())).Items(), nil
}

// Entry returns a map's entry. Of a lazy map, that may be a failure; and if it is not there, the failure says so.
func Entry(v, key value.Value) (value.Value, bool) {
	lazy, ok := v.AsLazy()
	if !ok || !key.IsString() {
		return v.Get(key)
	}
	found, err := lazy.Get(key.AsString())
	if err == nil {
		return found, true
	}
	var undefined *value.Undefined
	missing := errors.As(err, &undefined) && !errors.As(err, new(*source.Problem))
	return Fail(err), !missing && !value.IsUnset(err, key.AsString())
}

// Shallow computes a lazy map's own entries, and leaves lazy those that are.
func Shallow(v value.Value) value.Value {
	lazy, ok := v.AsLazy()
	if !ok {
		return v
	}
	var entries value.MapBuilder
	for _, key := range lazy.Keys() {
		found, _ := Entry(v, value.String(key))
		entries.Set(key, found)
	}
	return entries.Value()
}

// Position turns an index, which may count from the end, into a place among length items.
func Position(index value.Value, length int) (int, bool) {
	i, ok := index.AsInt()
	if i < 0 {
		i += int64(length)
	}
	return int(i), ok && i >= 0 && i < int64(length)
}

// Item is v[key] as Jinja means it, which is also v.key. What is not there is a failure; name says how v was written, for its message.
func Item(v, key value.Value, name func() string) value.Value {
	if err := Check(v, key); err != nil {
		return Fail(err)
	}
	if IsMapping(v) {
		if found, ok := Entry(v, key); ok || FailureOf(found) != nil {
			return found
		}
		return Fail(&value.Undefined{
			Message: fmt.Sprintf("unknown key %s in %s", key.Shown(), name()),
			Hint:    func() string { return suggestKey(v, key) },
		})
	}
	if object, ok := v.Meaning().(Object); ok {
		if found, ok := object.Attribute(key.AsString()); ok {
			return found
		}
	} else if part, ok := timeAttribute(v, key.AsString()); ok {
		return part
	} else if i := slices.Index([]string{"grouper", "list"}, key.AsString()); i >= 0 && v.Flavor() == value.Group {
		return v.Items()[i]
	} else if IsInteger(key) && (v.IsList() || IsText(v)) {
		items, err := Iterate(v)
		if i, ok := Position(key, len(items)); ok {
			return items[i]
		}
		return Fail(cmp.Or[error](err, &value.Undefined{Message: fmt.Sprintf("there is no item %s in %s, which has %d", key.Shown(), name(), len(items))}))
	}
	return Fail(&value.Undefined{Message: fmt.Sprintf("there is no %s in %s, which is %s", key.Shown(), name(), Describe(v))})
}

func suggestKey(v, key value.Value) string {
	if _, ok := v.Lookup(key.Text()); ok {
		return "There is one that looks the same, but a number and a string are different keys."
	} else if key.HasSecret() || v.HasSecret() && slices.ContainsFunc(v.Keys(), value.Value.HasSecret) {
		return ""
	}
	return source.SuggestOrList(key.Text(), value.List(v.Keys()...).Texts())
}

// Slice is v[start:stop:step], with null for a bound that is left out.
func Slice(v value.Value, bounds [3]value.Value) (value.Value, error) {
	if err := Check(v, bounds[0], bounds[1], bounds[2]); err != nil {
		return v, err
	} else if v.IsList() {
		items, err := sliced(v.Items(), bounds)
		return sameSort(v, items), err
	} else if !IsText(v) {
		return v, fmt.Errorf("cannot take a slice of %s", Describe(v))
	}
	characters, err := sliced(Characters(v.AsString()), bounds)
	return value.String(strings.Join(characters, "")), err
}

func sliced[T any](items []T, bounds [3]value.Value) ([]T, error) {
	var given [3]int
	for i, bound := range bounds {
		if !bound.IsNull() && !IsInteger(bound) {
			return nil, fmt.Errorf("the bounds of a slice must be whole numbers, not %s", Describe(bound))
		}
		given[i] = int(max(min(bound.AsFloat(), math.MaxInt32), math.MinInt32))
	}
	step := cmp.Or(given[2], 1)
	if given[2] == 0 && !bounds[2].IsNull() {
		return nil, errors.New("the step of a slice cannot be 0")
	}
	ends := [2]int{0, len(items)}
	if step < 0 {
		ends = [2]int{len(items) - 1, -1}
	}
	low, high := min(ends[0], ends[1]), max(ends[0], ends[1])
	for i := range ends {
		if given[i] < 0 {
			given[i] += len(items)
		}
		if !bounds[i].IsNull() {
			ends[i] = max(low, min(given[i], high))
		}
	}
	if step == 1 {
		return items[ends[0]:max(ends[0], ends[1])], nil
	}
	var result []T
	for i := ends[0]; step > 0 && i < ends[1] || step < 0 && i > ends[1]; i += step {
		result = append(result, items[i])
	}
	return result, nil
}

// Update puts the entries of a map, or of a list of pairs, into a builder.
func Update(into *value.MapBuilder, from value.Value) error {
	if IsMapping(from) {
		for key, item := range Shallow(from).Entries() {
			into.Put(key, item)
		}
		return nil
	}
	pairs, err := Iterate(from)
	for _, pair := range pairs {
		both, err := Iterate(pair)
		if len(both) != 2 {
			return cmp.Or(err, fmt.Errorf("each item must be a key and a value, but one has %d parts", len(both)))
		} else if err := Hashable(both[0]); err != nil {
			return err
		}
		into.Put(both[0], both[1])
	}
	return err
}

// Pairs is dict.items().
func Pairs(v value.Value) []value.Value {
	v = Shallow(v)
	pairs := make([]value.Value, 0, v.Len())
	for key, item := range v.Entries() {
		pairs = append(pairs, value.Tuple.Of(key, item))
	}
	return pairs
}
