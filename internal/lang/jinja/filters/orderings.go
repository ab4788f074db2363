package filters

import (
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

func orderings() python.Table {
	return python.Table{
		"sort": python.DefineLazy("value reverse? case_sensitive? attribute?", func(a *python.Args) (value.Value, error) {
			items, paths := a.Items("value"), []value.Value{a.Value("attribute")}
			if paths[0].IsString() {
				paths = value.Strings(strings.Split(paths[0].AsString(), ",")).Items()
			}
			keys := make([]value.Value, len(items))
			for i, item := range items {
				parts := make([]value.Value, len(paths))
				for j, path := range paths {
					parts[j] = sortKey(a, Attribute(item, path, value.Null()))
				}
				keys[i] = value.List(parts...)
			}
			return value.List(python.Must(python.Sorted(items, keys, a.Flag("reverse")))...), nil
		}),
		"dictsort": python.DefineLazy("value case_sensitive? by? reverse?", func(a *python.Args) (value.Value, error) {
			pairs, part := python.Pairs(a.Map("value")), value.Int(0)
			if choice(a, "by", "key", "value") == "value" {
				part = value.Int(1)
			}
			return value.List(python.Must(python.Sorted(pairs, sortKeys(a, pairs, part, value.Null()), a.Flag("reverse")))...), nil
		}),
		"min": extreme("<"), "max": extreme(">"),
		"groupby": python.DefineLazy("value attribute default? case_sensitive?", groupBy),
		"unique": python.DefineLazy("a case_sensitive? attribute?", func(a *python.Args) (value.Value, error) {
			items := a.Items("a")
			keys := sortKeys(a, items, a.Value("attribute"), value.Null())
			// With a list or map among them, Ansible compares the items as they are.
			if !allHashable(keys) && !a.Has("attribute") {
				keys = items
			}
			return value.List(distinct(items, keys)...), nil
		}),
	}
}

func sortKey(a *python.Args, key value.Value) value.Value {
	signature.Refuse(python.Check(key))
	if python.IsText(key) && !a.Flag("case_sensitive") {
		return value.String(python.Lower(key.AsString()))
	}
	return key
}

func sortKeys(a *python.Args, items []value.Value, attribute, fallback value.Value) []value.Value {
	keys := make([]value.Value, len(items))
	for i, item := range items {
		keys[i] = sortKey(a, Attribute(item, attribute, fallback))
	}
	return keys
}

func extreme(beats string) *python.Function {
	return python.DefineLazy("value case_sensitive? attribute?", func(a *python.Args) (value.Value, error) {
		items, best := a.Items("value"), 0
		if len(items) == 0 {
			return value.Null(), errEmpty()
		}
		keys := sortKeys(a, items, a.Value("attribute"), value.Null())
		for i := 1; i < len(keys); i++ {
			if python.Must(python.Compare(beats, keys[i], keys[best])) {
				best = i
			}
		}
		return items[best], nil
	})
}

func groupBy(a *python.Args) (value.Value, error) {
	items, attribute, fallback := a.Items("value"), a.Value("attribute"), a.Value("default")
	items = python.Must(python.Sorted(items, sortKeys(a, items, attribute, fallback), false))
	keys := sortKeys(a, items, attribute, fallback)
	var groups collector
	for start, end := 0, 1; start < len(items); end++ {
		if end == len(items) || !python.Must(python.Equal(keys[start], keys[end])) {
			groups.add(value.Group.Of(Attribute(items[start], attribute, fallback), value.List(items[start:end]...)))
			start = end
		}
	}
	return groups.list()
}
