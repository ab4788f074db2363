package render

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/value"
)

func truthy(v cty.Value) bool { return exec.AsValue(value.ToGo(v)).IsTrue() }

// ansibleFilters are those that need Python's idea of truth, or differ from the shared function of that name.
func ansibleFilters() map[string]funcs.Func {
	end := func(index int) funcs.Func {
		return funcs.Define("list", func(a funcs.Args) (cty.Value, error) {
			list := a.Value("list")
			if value.IsString(list) {
				list = value.Strings(strings.Split(list.AsString(), ""))
			} else if value.IsMap(list) {
				list, _ = items([]cty.Value{list})
			}
			return value.Step(list, value.Int(index), "the list")
		})
	}
	return map[string]funcs.Func{
		"first": end(0), "last": end(-1),
		"string": funcs.Define("value", func(a funcs.Args) (cty.Value, error) {
			return cty.StringVal(pythonText(a.Value("value"))), nil
		}),
		"mandatory": funcs.Define("value msg?", func(a funcs.Args) (cty.Value, error) { return a.Value("value"), nil }),
		"ternary": funcs.Define("value true_val false_val none_val?", func(a funcs.Args) (cty.Value, error) {
			if !a.Has("value") && a.Has("none_val") {
				return a.Value("none_val"), nil
			} else if truthy(a.Value("value")) {
				return a.Value("true_val"), nil
			}
			return a.Value("false_val"), nil
		}),
		"split": funcs.Define("text sep? maxsplit?", func(a funcs.Args) (cty.Value, error) {
			if !a.Has("sep") {
				return value.Strings(strings.Fields(a.Text("text"))), nil
			}
			return value.Strings(strings.SplitN(a.Text("text"), a.Text("sep"), a.IntOr("maxsplit", -2)+1)), nil
		}),
		"path_join": funcs.Define("parts", func(a funcs.Args) (cty.Value, error) {
			joined := ""
			for _, part := range a.List("parts") {
				if path.IsAbs(value.Text(part)) {
					joined = ""
				}
				joined = path.Join(joined, value.Text(part))
			}
			return cty.StringVal(joined), nil
		}),
		"comment": funcs.Define("text decoration=", func(a funcs.Args) (cty.Value, error) {
			mark := a.TextOr("decoration", "# ")
			edge := strings.TrimRight(mark, " ")
			return cty.StringVal(edge + "\n" + mark + strings.ReplaceAll(a.Text("text"), "\n", "\n"+mark) + "\n" + edge), nil
		}),
		"extract": funcs.Define("key container morekeys?", func(a funcs.Args) (v cty.Value, err error) {
			keys := []cty.Value{a.Value("key")}
			if more := a.Value("morekeys"); value.IsList(more) {
				keys = append(keys, more.AsValueSlice()...)
			} else if !more.IsNull() {
				keys = append(keys, more)
			}
			v = a.Value("container")
			for _, key := range keys {
				if v, err = value.Step(v, key, "the container"); err != nil {
					break
				}
			}
			return v, err
		}),
	}
}

func ansibleTests(shared map[string]funcs.Func) map[string]funcs.Func {
	flag := func(key string, want bool) funcs.Func {
		return funcs.Define("result", func(a funcs.Args) (cty.Value, error) {
			if !value.IsMap(a.Value("result")) {
				return cty.NilVal, errors.New("this test needs a registered result")
			}
			v, ok := a.Map("result")[key]
			return cty.BoolVal((ok && truthy(v)) == want), nil
		})
	}
	within := func(part, whole string) funcs.Func {
		return funcs.Define("a b", func(a funcs.Args) (cty.Value, error) {
			return cty.BoolVal(!slices.ContainsFunc(a.List(part), func(item cty.Value) bool {
				return !slices.ContainsFunc(a.List(whole), func(other cty.Value) bool { return value.Equal(item, other) })
			})), nil
		})
	}
	truth := func(want bool) funcs.Func {
		return funcs.Define("value", func(a funcs.Args) (cty.Value, error) { return cty.BoolVal(truthy(a.Value("value")) == want), nil })
	}
	return map[string]funcs.Func{
		"match": shared["match"], "search": shared["search"], "regex": shared["search"], "contains": shared["contains"],
		"version": shared["version"], "version_compare": shared["version"], "all": shared["alltrue"], "any": shared["anytrue"],
		"changed": flag("changed", true), "failed": flag("failed", true), "skipped": flag("skipped", true),
		"succeeded": flag("failed", false), "success": flag("failed", false),
		"subset": within("a", "b"), "superset": within("b", "a"), "truthy": truth(true), "falsy": truth(false),
	}
}
