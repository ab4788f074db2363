package funcs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/value"
)

// ansible lists the functions that have Ansible's names. Each is the Jinja filter or test itself. What is added here is what
// HCL and pongo2 are used to: their names for the arguments, maps in key order, and true as "true" where a text is wanted.
func ansible() map[string]value.Func {
	library := sync.OnceValue(filters.Native.Library)
	call := func(name string, named fields, args ...value.Value) (value.Value, error) {
		result, err := cmp.Or(library().Filters[name], library().Tests[name]).Call(args, value.Object(named))
		return withPlainLists(result), err
	}
	// same passes on the arguments that are given, in the order of the signature. Those after a slash are flags, and the rest texts.
	same := func(name, signature string) value.Func {
		texts, _, _ := strings.Cut(signature, "/")
		return Define(strings.Replace(signature, "/", "", 1), func(a Args) (value.Value, error) {
			args := slices.Clone(a.values)
			for i, name := range a.names {
				if i >= len(strings.Fields(texts)) && a.Has(name) {
					args[i] = value.Bool(a.Flag(name))
				} else if a.Has(name) || i == 0 {
					args[i] = a.String(name)
				}
			}
			return call(name, nil, args...)
		})
	}
	digest := func(algorithm string) value.Func {
		return Define("text", func(a Args) (value.Value, error) { return call("hash", nil, a.String("text"), value.String(algorithm)) })
	}
	merge := func(layers []value.Value, recursive bool) (value.Value, error) {
		all := []value.Value{value.Object(nil)}
		for _, layer := range layers {
			if !layer.IsNull() && !layer.IsMap() {
				return layer, fmt.Errorf("only maps can be merged, not %s", layer.Describe())
			}
			all = append(all, withNamedKeys(layer, recursive))
		}
		return call("combine", fields{"recursive": value.Bool(recursive)}, all...)
	}
	toJSON := func(usualIndent int) value.Func {
		return Define("value indent?", func(a Args) (value.Value, error) {
			named := fields{"sort_keys": value.Bool(true)}
			if indent := min(a.IntOr("indent", usualIndent), 16); indent > 0 {
				named["indent"] = value.Int(indent)
			}
			return call("to_json", named, asHCLSeesIt(a.Value("value")))
		})
	}
	toYAML := func(name string, usualIndent int) value.Func {
		return Define("value indent?", func(a Args) (value.Value, error) {
			return call(name, fields{"indent": value.Int(a.IntOr("indent", usualIndent))}, asHCLSeesIt(a.Value("value")))
		})
	}
	ofLists := func(name, signature string, more ...value.Value) value.Func {
		return Define(signature, func(a Args) (value.Value, error) {
			var args []value.Value
			for _, list := range a.names {
				args = append(args, value.List(a.items(list)...))
			}
			return call(name, nil, append(args, more...)...)
		})
	}
	const searchFlags = "/ ignorecase? multiline?"
	return map[string]value.Func{
		"b64encode": same("b64encode", "text"), "base64encode": same("b64encode", "text"), "b64decode": same("b64decode", "text"),
		"hash": same("hash", "text algorithm?"),
		"md5":  digest("md5"), "sha1": digest("sha1"), "checksum": digest("sha1"), "sha256": digest("sha256"), "sha512": digest("sha512"),
		"from_json": same("from_json", "text"), "jsondecode": same("from_json", "text"),
		"to_json": toJSON(0), "to_nice_json": toJSON(4), "to_yaml": toYAML("to_yaml", 2), "to_nice_yaml": toYAML("to_nice_yaml", 4),
		"quote": same("quote", "text"), "splitext": same("splitext", "path"), "expanduser": same("expanduser", "path"),
		"version": Define("text version operator? strict? version_type?", func(a Args) (value.Value, error) {
			scheme := a.Value("version_type")
			if a.Flag("strict") {
				scheme = value.String("strict")
			}
			return call("version", fields{"version_type": scheme}, a.String("text"), a.String("version"), a.Value("operator"))
		}),
		"regex_escape":  same("regex_escape", "text"),
		"regex_replace": same("regex_replace", "text pattern replacement? "+searchFlags),
		"regex_findall": same("regex_findall", "text pattern / multiline? ignorecase?"),
		"search":        same("search", "text pattern "+searchFlags), "match": same("match", "text pattern "+searchFlags),
		"regex_search": Define("text pattern groups...", func(a Args) (value.Value, error) {
			found, err := call("regex_search", nil, append([]value.Value{a.String("text"), a.String("pattern")}, a.rest...)...)
			return found.MapItems(func(_, group value.Value) value.Value { return value.String(group.AsString()) }), err
		}),
		"merge":     Define("maps...", func(a Args) (value.Value, error) { return merge(a.rest, false) }),
		"deepmerge": Define("maps...", func(a Args) (value.Value, error) { return merge(a.rest, true) }),
		"combine": Define("maps...", func(a Args) (value.Value, error) {
			layers, _ := call("flatten", nil, value.List(a.rest...), value.Int(1), value.Bool(false))
			return merge(layers.Items(), false)
		}),
		"dict2items": Define("map key_name? value_name?", func(a Args) (value.Value, error) {
			key, item := entryNames(a)
			return call("dict2items", nil, value.Object(a.Map("map").Fields()), key, item)
		}),
		"items2dict": Define("list key_name? value_name?", func(a Args) (value.Value, error) {
			key, item := entryNames(a)
			entries, err := call("items2dict", nil, a.Value("list"), key, item)
			return value.Object(entries.Fields()), err
		}),
		"flatten": Define("list levels?", func(a Args) (value.Value, error) {
			levels := value.Null()
			if a.IntOr("levels", -1) >= 0 {
				levels = value.Int(a.Int("levels"))
			}
			return call("flatten", nil, value.List(a.items("list")...), levels, value.Bool(false))
		}),
		"unique": ofLists("unique", "list", value.Bool(true)), "distinct": ofLists("unique", "list", value.Bool(true)),
		"union": ofLists("union", "a b"), "intersect": ofLists("intersect", "a b"), "difference": ofLists("difference", "a b"),
		"symmetric_difference": ofLists("symmetric_difference", "a b"), "zip": ofLists("zip", "a b"), "product": ofLists("product", "a b"),
	}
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

// withPlainLists turns Python's tuples into lists.
func withPlainLists(v value.Value) value.Value {
	if v.IsPlain() || !v.IsList() {
		return v
	}
	return value.List(v.MapItems(func(_, item value.Value) value.Value { return withPlainLists(item) }).Items()...)
}
