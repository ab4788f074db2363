package filters

import (
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// collectionFilters are the small ones of community.general that roles often use.
func collectionFilters() python.Table {
	return python.Table{
		"dict": python.DefineLazy("pairs", func(a *python.Args) (value.Value, error) {
			var entries value.MapBuilder
			err := python.Update(&entries, a.Value("pairs"))
			return entries.Value(), err
		}),
		"dict_kv": python.DefineLazy("value key", func(a *python.Args) (value.Value, error) {
			var entries value.MapBuilder
			entries.Put(a.Value("key"), a.Value("value"))
			return entries.Value(), python.Hashable(a.Value("key"))
		}),
		"version_sort": python.Define("value reverse?", func(a *python.Args) (value.Value, error) {
			keys := a.Value("value").MapItems(func(_, item value.Value) value.Value { return value.List(looseKey(item.Text())...) })
			return value.List(python.Must(python.Sorted(a.List("value"), keys.Items(), a.Flag("reverse")))...), nil
		}),
	}
}
