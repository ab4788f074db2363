package funcs

import (
	"cmp"
	"fmt"
	"strings"
	"sync"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/value"
)

// ansible lists the functions that have Ansible's names. Each is the Jinja filter or test itself. What is added here is what
// HCL and pongo2 are used to: their names for the arguments, maps in key order, and true as "true" where a text is wanted.
func ansible() map[string]value.Func {
	j := jinjaFilters{sync.OnceValue(filters.Native.Library)}
	const searchFlags = "ignorecase? multiline?"
	return map[string]value.Func{
		"b64encode": j.ofTexts("b64encode", "text", ""), "base64encode": j.ofTexts("b64encode", "text", ""),
		"b64decode": j.ofTexts("b64decode", "text", ""), "hash": j.ofTexts("hash", "text algorithm?", ""),
		"md5": j.digest("md5"), "sha1": j.digest("sha1"), "checksum": j.digest("sha1"),
		"sha256": j.digest("sha256"), "sha512": j.digest("sha512"),
		"from_json": j.ofTexts("from_json", "text", ""), "jsondecode": j.ofTexts("from_json", "text", ""),
		"to_json": j.toJSON(0), "to_nice_json": j.toJSON(4), "to_yaml": j.toYAML("to_yaml", 2), "to_nice_yaml": j.toYAML("to_nice_yaml", 4),
		"quote": j.ofTexts("quote", "text", ""), "splitext": j.ofTexts("splitext", "path", ""),
		"expanduser":    j.ofTexts("expanduser", "path", ""),
		"version":       Define("text version operator? strict? version_type?", j.version),
		"regex_escape":  j.ofTexts("regex_escape", "text", ""),
		"regex_replace": j.ofTexts("regex_replace", "text pattern replacement?", searchFlags),
		"regex_findall": j.ofTexts("regex_findall", "text pattern", "multiline? ignorecase?"),
		"search":        j.ofTexts("search", "text pattern", searchFlags),
		"match":         j.ofTexts("match", "text pattern", searchFlags),
		"regex_search":  Define("text pattern *groups", j.regexSearch),
		"merge":         Define("*maps", func(a Args) (value.Value, error) { return j.merge(a.Rest, false) }),
		"deepmerge":     Define("*maps", func(a Args) (value.Value, error) { return j.merge(a.Rest, true) }),
		"combine":       Define("*maps", j.combine),
		"dict2items":    Define("map key_name? value_name?", j.dictToItems),
		"items2dict":    Define("list key_name? value_name?", j.itemsToDict),
		"flatten":       Define("list levels?", j.flatten),

		"unique": j.ofLists("unique", "list", value.Bool(true)), "distinct": j.ofLists("unique", "list", value.Bool(true)),
		"union": j.ofLists("union", "a b"), "intersect": j.ofLists("intersect", "a b"), "difference": j.ofLists("difference", "a b"),
		"symmetric_difference": j.ofLists("symmetric_difference", "a b"),
		"zip":                  j.ofLists("zip", "a b"), "product": j.ofLists("product", "a b"),
	}
}

// jinjaFilters calls Jinja's filters and tests for HCL and pongo2.
type jinjaFilters struct{ library func() *filters.Library }

func (j jinjaFilters) call(name string, named fields, args ...value.Value) (value.Value, error) {
	result, err := cmp.Or(j.library().Filters[name], j.library().Tests[name]).Call(args, asMap(named))
	return result.WithoutTuples(), err
}

// ofTexts defines a function that takes some texts and then some flags, in the order in which the filter does.
func (j jinjaFilters) ofTexts(name, texts, flags string) value.Func {
	textCount := len(strings.Fields(texts))
	return Define(texts+" "+flags, func(a Args) (value.Value, error) {
		args := make([]value.Value, len(a.Names()))
		for i, parameter := range a.Names() {
			switch {
			case i > 0 && !a.Has(parameter):
			case i < textCount:
				args[i] = a.String(parameter)
			default:
				args[i] = value.Bool(a.Flag(parameter))
			}
		}
		return j.call(name, nil, args...)
	})
}

func (j jinjaFilters) ofLists(name, parameters string, more ...value.Value) value.Func {
	return Define(parameters, func(a Args) (value.Value, error) {
		var args []value.Value
		for _, list := range a.Names() {
			args = append(args, value.List(a.items(list)...))
		}
		return j.call(name, nil, append(args, more...)...)
	})
}

func (j jinjaFilters) digest(algorithm string) value.Func {
	return Define("text", func(a Args) (value.Value, error) {
		return j.call("hash", nil, a.String("text"), value.String(algorithm))
	})
}

func (j jinjaFilters) toJSON(usualIndent int) value.Func {
	return Define("value indent?", func(a Args) (value.Value, error) {
		named := fields{"sort_keys": value.Bool(true)}
		if indent := min(a.IntOr("indent", usualIndent), 16); indent > 0 {
			named["indent"] = value.Int(indent)
		}
		return j.call("to_json", named, asHCLSeesIt(a.Value("value")))
	})
}

func (j jinjaFilters) toYAML(name string, usualIndent int) value.Func {
	return Define("value indent?", func(a Args) (value.Value, error) {
		return j.call(name, fields{"indent": value.Int(a.IntOr("indent", usualIndent))}, asHCLSeesIt(a.Value("value")))
	})
}

func (j jinjaFilters) version(a Args) (value.Value, error) {
	scheme := a.Value("version_type")
	if a.Flag("strict") {
		scheme = value.String("strict")
	}
	return j.call("version", fields{"version_type": scheme}, a.String("text"), a.String("version"), a.Value("operator"))
}

func (j jinjaFilters) regexSearch(a Args) (value.Value, error) {
	found, err := j.call("regex_search", nil, append([]value.Value{a.String("text"), a.String("pattern")}, a.Rest...)...)
	return found.MapItems(func(_, group value.Value) value.Value { return value.String(group.AsString()) }), err
}

func (j jinjaFilters) merge(layers []value.Value, recursive bool) (value.Value, error) {
	all := []value.Value{value.Object(nil)}
	for _, layer := range layers {
		if !layer.IsNull() && !layer.IsMap() {
			return layer, fmt.Errorf("only maps can be merged, not %s", layer.Describe())
		}
		all = append(all, withNamedKeys(layer, recursive))
	}
	return j.call("combine", fields{"recursive": value.Bool(recursive)}, all...)
}

func (j jinjaFilters) combine(a Args) (value.Value, error) {
	layers, _ := j.call("flatten", nil, value.List(a.Rest...), value.Int(1), value.Bool(false))
	return j.merge(layers.Items(), false)
}

func (j jinjaFilters) dictToItems(a Args) (value.Value, error) {
	key, item := entryNames(a)
	return j.call("dict2items", nil, value.Object(a.Map("map").Fields()), key, item)
}

func (j jinjaFilters) itemsToDict(a Args) (value.Value, error) {
	key, item := entryNames(a)
	entries, err := j.call("items2dict", nil, a.Value("list"), key, item)
	return value.Object(entries.Fields()), err
}

func (j jinjaFilters) flatten(a Args) (value.Value, error) {
	levels := value.Null()
	if a.IntOr("levels", -1) >= 0 {
		levels = value.Int(a.Int("levels"))
	}
	return j.call("flatten", nil, value.List(a.items("list")...), levels, value.Bool(false))
}

type fields = map[string]value.Value

func entryNames(a Args) (key, item value.Value) {
	return value.String(a.TextOr("key_name", "key")), value.String(a.TextOr("value_name", "value"))
}

// withNamedKeys makes a map's keys strings, and if deep also those of the maps in it.
func withNamedKeys(v value.Value, deep bool) value.Value {
	if !v.IsMap() {
		return v
	}
	var entries value.MapBuilder
	for key, item := range v.Entries() {
		if deep {
			item = withNamedKeys(item, true)
		}
		entries.Put(key.Like(value.String(key.KeyName())), item)
	}
	return entries.Value()
}

// asHCLSeesIt makes every key a string, and every date the string that was written.
func asHCLSeesIt(v value.Value) value.Value {
	if v.IsString() {
		return v.Like(value.String(v.AsString()))
	}
	return withNamedKeys(v, false).MapItems(func(_, item value.Value) value.Value { return asHCLSeesIt(item) })
}
