package filters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

func mappings() python.Table {
	return python.Table{
		"items": python.DefineLazy("value", func(a *python.Args) (value.Value, error) {
			return value.List(python.Pairs(a.Map("value"))...), nil
		}),
		"dict2items": python.DefineLazy("mydict key_name? value_name?", func(a *python.Args) (value.Value, error) {
			var items collector
			for key, item := range a.Map("mydict").Entries() {
				var entry value.MapBuilder
				entry.Put(a.Or("key_name", value.String("key")), key)
				entry.Put(a.Or("value_name", value.String("value")), item)
				items.add(entry.Value())
			}
			return items.list()
		}),
		"items2dict": python.DefineLazy("mylist key_name? value_name?", func(a *python.Args) (value.Value, error) {
			var entries value.MapBuilder
			for _, item := range a.List("mylist") {
				key := member(item, a.Or("key_name", value.String("key")))
				entries.Put(python.Must(key, python.Hashable(key)), member(item, a.Or("value_name", value.String("value"))))
			}
			return entries.Value(), nil
		}),
		"combine": python.DefineLazy("*terms recursive= list_merge=", combine),
		"extract": python.DefineLazy("item container morekeys?", func(a *python.Args) (value.Value, error) {
			keys, found := []value.Value{a.Value("item")}, a.Value("container")
			if more := a.Value("morekeys"); more.IsList() {
				keys = append(keys, more.Items()...)
			} else if !more.IsNull() {
				keys = append(keys, more)
			}
			for _, key := range keys {
				found = python.Item(found, key, func() string { return "the container" })
			}
			return found, nil
		}),
		"attr": python.DefineLazy("obj name", func(a *python.Args) (value.Value, error) {
			if a.Value("obj").Meaning() == nil {
				return value.Null(), &value.Undefined{Message: a.Value("obj").Describe() + " has no attributes. Use [name] for a key"}
			}
			return python.Item(a.Value("obj"), a.Value("name"), func() string { return "the object" }), nil
		}),
		"rekey_on_member": python.DefineLazy("data key duplicates?", rekey),
		"subelements":     python.DefineLazy("obj subelements skip_missing?", subelements),
	}
}

// member is item[key], where a missing one is an error that default does not catch.
func member(item, key value.Value) value.Value {
	signature.Refuse(python.Check(item))
	found := python.Item(item, key, func() string { return "an item" })
	if _, has := python.Entry(item, key); !has && python.IsUndefined(found) {
		signature.Refuse(errors.New(python.FailureOf(found).Error()))
	}
	return found
}

// elements is a list's items or a map's values.
func elements(a *python.Args, name string) []value.Value {
	if python.IsMapping(a.Value(name)) {
		return a.Map(name).Values()
	}
	return a.List(name)
}

func rekey(a *python.Args) (value.Value, error) {
	var entries value.MapBuilder
	overwrite := choice(a, "duplicates", "error", "overwrite") == "overwrite"
	for _, item := range elements(a, "data") {
		key := member(item, a.Value("key"))
		if _, twice := entries.Get(key); twice && !overwrite {
			return key, fmt.Errorf("the key %s is not unique", key.Shown())
		}
		entries.Put(python.Must(key, python.Hashable(key)), item)
	}
	return entries.Value(), nil
}

func subelements(a *python.Args) (value.Value, error) {
	path := a.Value("subelements").Items()
	if !a.Value("subelements").IsList() {
		path = a.Value("subelements").Like(value.Strings(strings.Split(a.Text("subelements"), "."))).Items()
	}
	var pairs collector
	for _, element := range elements(a, "obj") {
		inner := element
		for _, key := range path {
			if _, has := python.Entry(inner, key); !has && python.IsMapping(inner) && a.Flag("skip_missing") {
				inner = value.List()
				break
			}
			inner = member(inner, key)
		}
		if !inner.IsList() {
			return inner, cmp.Or(python.Check(inner),
				fmt.Errorf("%s must be a list, not %s", a.Value("subelements").Shown(), inner.Describe()))
		}
		for _, item := range inner.Items() {
			pairs.add(value.Tuple.Of(element, item))
		}
	}
	return pairs.list()
}

func combine(a *python.Args) (value.Value, error) {
	how := merger{a.Flag("recursive"), choice(a, "list_merge", "replace", "keep", "append", "prepend", "append_rp", "prepend_rp")}
	all := flatten(nil, a.Rest, 1, true)
	if len(all) == 0 {
		return value.Object(nil), nil
	}
	result := all[len(all)-1]
	for _, earlier := range slices.Backward(all[:len(all)-1]) {
		if !python.IsMapping(earlier) || !python.IsMapping(result) {
			return result, fmt.Errorf("it merges maps, not %s and %s", earlier.Describe(), result.Describe())
		}
		result = how.maps(earlier, result)
	}
	return result, nil
}

type merger struct {
	recursive bool
	lists     string
}

func (m merger) maps(earlier, later value.Value) value.Value {
	earlier, later = python.Shallow(earlier), python.Shallow(later)
	if same, _ := python.Equal(earlier, later); same {
		return later.Edit().Value()
	}
	entries := earlier.Edit()
	for key, item := range later.Entries() {
		switch old, _ := earlier.Get(key); {
		case m.recursive && python.IsMapping(old) && python.IsMapping(item):
			item = m.maps(old, item)
		case old.IsList() && item.IsList() && !python.IsTuple(old) && !python.IsTuple(item):
			item = m.list(old.Items(), item.Items())
		case (m.recursive || m.lists != "replace") && (!old.IsKnown() || !item.IsKnown()):
			item = value.Unknown()
		}
		entries.Put(key, item)
	}
	return entries.Value()
}

func (m merger) list(earlier, later []value.Value) value.Value {
	if strings.HasSuffix(m.lists, "_rp") {
		present := setOf(later)
		earlier = slices.DeleteFunc(slices.Clone(earlier), func(item value.Value) bool { return present[identity(item)] })
	}
	switch strings.TrimSuffix(m.lists, "_rp") {
	case "keep":
		return value.List(earlier...)
	case "append":
		return value.List(slices.Concat(earlier, later)...)
	case "prepend":
		return value.List(slices.Concat(later, earlier)...)
	}
	return value.List(later...)
}
