package python

import (
	"cmp"
	"errors"
	"fmt"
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
	}
	if IsText(v) {
		return utf8.RuneCountInString(v.AsString()), nil
	}
	if v.IsList() || v.IsMap() {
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
	missing := errors.As(err, &undefined) && !errors.As(err, new(*source.Problem)) || value.IsUnset(err, key.AsString())
	if variables, ok := lazy.(Definitions); ok && !missing {
		return UsableParts(variables, key.AsString(), err), true
	}
	return Fail(err), !missing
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
	if IsInteger(key) && isSequence(v) {
		return itemAt(v, key, name)
	}
	if found, ok := attribute(v, key.AsString()); ok {
		return found
	}
	return Fail(&value.Undefined{Message: fmt.Sprintf("there is no %s in %s, which is %s", key.Shown(), name(), Describe(v))})
}

func itemAt(sequence, index value.Value, name func() string) value.Value {
	items, err := Iterate(sequence)
	if err != nil {
		return Fail(err)
	}
	if i, ok := Position(index, len(items)); ok {
		return items[i]
	}
	message := fmt.Sprintf("there is no item %s in %s, which has %d", index.Shown(), name(), len(items))
	return Fail(&value.Undefined{Message: message, PastEnd: true})
}

func attribute(v value.Value, name string) (value.Value, bool) {
	if object, ok := v.Meaning().(Object); ok {
		return object.Attribute(name)
	}
	if i := slices.Index([]string{"grouper", "list"}, name); i >= 0 && v.Flavor() == value.Group {
		return v.Items()[i], true
	}
	return timeAttribute(v, name)
}

func suggestKey(v, key value.Value) string {
	if _, ok := v.Lookup(key.Text()); ok {
		return "There is one that looks the same, but a number and a string are different keys."
	}
	if key.HasSecret() || v.HasSecret() && slices.ContainsFunc(v.Keys(), value.Value.HasSecret) {
		return ""
	}
	return source.SuggestOrList(key.Text(), value.List(v.Keys()...).Texts())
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
		}
		if err := Hashable(both[0]); err != nil {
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
