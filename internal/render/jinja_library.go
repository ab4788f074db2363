package render

import (
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/value"
)

// jinjaLibrary is gonja's filters, tests and globals, with Ansible's and the rewriter's added.
type jinjaLibrary struct {
	filters *exec.FilterSet
	tests   *exec.TestSet
	globals *exec.Context
}

func (l *jinjaLibrary) environment(context *exec.Context) *exec.Environment {
	return &exec.Environment{
		Context: context, Filters: l.filters, Tests: l.tests, ControlStructures: builtins.ControlStructures, Methods: builtins.Methods,
	}
}

func runOf(e *exec.Evaluator) *jinjaRun {
	run, _ := e.Environment.Context.Get("_run")
	return run.(*jinjaRun)
}

func newJinjaLibrary(functions map[string]funcs.Func) *jinjaLibrary {
	filters := map[string]exec.FilterFunction{"default": defaultFilter, "d": defaultFilter, "_test": testFilter, "map": mapFilter,
		"selectattr": attributeFilter(true), "rejectattr": attributeFilter(false)}
	for name, fn := range functions {
		if !builtins.Filters.Exists(name) {
			filters[name] = filterOf(name, fn)
		}
	}
	for name, fn := range ansibleFilters() {
		filters[name] = filterOf(name, fn)
	}
	tests := map[string]exec.TestFunction{}
	for name, fn := range ansibleTests(functions) {
		filter := filterOf(name, fn)
		tests[name] = func(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) (bool, error) {
			result := filter(e, in, args)
			if result.IsError() {
				return false, result
			}
			return result.IsTrue(), nil
		}
	}
	return &jinjaLibrary{
		filters: exec.NewFilterSet(map[string]exec.FilterFunction{}).Update(builtins.Filters).Update(exec.NewFilterSet(filters)),
		tests:   exec.NewTestSet(map[string]exec.TestFunction{}).Update(builtins.Tests).Update(exec.NewTestSet(tests)),
		globals: exec.EmptyContext().Update(builtins.GlobalFunctions).Update(meterGlobals()).Update(exec.NewContext(map[string]any{
			"_out": printValue, "_item": itemOf, "_mutate": mutate,
			"_box": func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
				v, err := runOf(e).toValue(args.First())
				if err != nil {
					return runOf(e).fail(err)
				}
				return exec.AsValue(&box{v})
			},
			"_sure": func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
				v, err := runOf(e).toValue(args.First())
				return runOf(e).result(force(v), err)
			},
			"_text": func(args *exec.VarArgs) *exec.Value {
				text, _ := hex.DecodeString(args.First().String())
				return exec.AsValue(string(text))
			},
			"_percent": func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
				values := args.Args[1:]
				if tuple, ok := values[0].Interface().(exec.ValuesList); ok {
					values = tuple
				}
				return e.ExecuteFilterByName("format", args.First(), &exec.VarArgs{Args: values, KwArgs: map[string]*exec.Value{}})
			},
			"range":  globalOf("range", func(Scope) funcs.Func { return boundedRange() }),
			"image":  globalOf("image", func(scope Scope) funcs.Func { fn, _ := scope.Function("image"); return fn }),
			"lookup": globalOf("lookup", lookup),
		})),
	}
}

// toValue converts back from gonja, and finds the errors that it lets sit inside lists.
func (j *jinjaRun) toValue(in *exec.Value) (cty.Value, error) {
	return j.convert(in, new(2*value.MaxValues))
}

// convert counts down what is left, since gonja's lists may hold the same large value many times.
func (j *jinjaRun) convert(in *exec.Value, left *int) (cty.Value, error) {
	*left--
	if *left < 0 {
		return cty.NilVal, value.ErrTooLarge
	}
	in = exec.ToValue(in.Interface())
	if lazy, ok := in.Interface().(lazyMap); ok {
		return lazy.value, nil
	} else if boxed, ok := in.Interface().(*box); ok {
		return boxed.value, nil
	}
	switch {
	case in.IsError():
		return cty.NilVal, j.cause(in.Error())
	case in.IsDict():
		fields := map[string]cty.Value{}
		for _, key := range in.Keys() {
			inner, _ := in.GetItem(key.String())
			var err error
			if fields[key.String()], err = j.convert(inner, left); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.ObjectVal(fields), nil
	case in.IsList():
		items := make([]cty.Value, in.Len())
		for i := range items {
			var err error
			if items[i], err = j.convert(in.Index(i), left); err != nil {
				return cty.NilVal, err
			}
		}
		return cty.TupleVal(items), nil
	}
	return value.FromGo(in.ToGoSimpleType(false)), nil
}

func (j *jinjaRun) call(name string, fn funcs.Func, positional []*exec.Value, keywords map[string]*exec.Value) *exec.Value {
	args := make([]cty.Value, len(positional))
	named := map[string]cty.Value{}
	var err error
	for i, arg := range positional {
		if args[i], err = j.toValue(arg); err != nil {
			return j.fail(err)
		}
		if name != "extract" {
			args[i] = force(args[i])
		}
	}
	for key, arg := range keywords {
		if named[key], err = j.toValue(arg); err != nil {
			return j.fail(err)
		}
	}
	v, err := fn(args, named)
	if name != "extract" {
		v = force(v)
	}
	return j.result(v, CallError(name, err))
}

func filterOf(name string, fn funcs.Func) exec.FilterFunction {
	return func(e *exec.Evaluator, in *exec.Value, args *exec.VarArgs) *exec.Value {
		return runOf(e).call(name, fn, append([]*exec.Value{in}, args.Args...), args.KwArgs)
	}
}

func globalOf(name string, bind func(Scope) funcs.Func) func(*exec.Evaluator, *exec.VarArgs) *exec.Value {
	return func(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
		return runOf(e).call(name, bind(runOf(e).scope), args.Args, args.KwArgs)
	}
}

func printValue(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
	run := runOf(e)
	v, err := run.toValue(args.First())
	if err != nil {
		return run.fail(err)
	}
	v = force(v)
	if len(run.printed) < 2 {
		run.printed = append(run.printed, v)
	}
	text := args.First()
	if !text.IsString() {
		text = exec.AsValue(pythonText(v))
	}
	return run.unless(run.print(len(text.String())), text)
}

func itemOf(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
	run := runOf(e)
	in := args.Args[0]
	key := args.Args[1]
	if _, lazy := in.Interface().(lazyMap); !lazy && !in.IsNil() {
		if in.IsList() && key.IsInteger() && key.Integer() < 0 && -key.Integer() <= in.Len() {
			key = exec.AsValue(key.Integer() + in.Len())
		}
		lookFor := key.Interface()
		if in.IsDict() {
			lookFor = key.String()
		}
		if found, ok := in.GetItem(lookFor); ok {
			return found
		}
		if found, ok := in.GetAttribute(key.String()); ok && !in.IsDict() && !in.IsList() {
			return found
		}
	}
	v, err := run.toValue(in)
	if err != nil {
		return run.fail(err)
	}
	return run.result(value.Step(v, value.FromGo(key.ToGoSimpleType(false)), args.Args[len(args.Args)-1].String()))
}

func mutate(e *exec.Evaluator, args *exec.VarArgs) *exec.Value {
	run, method := runOf(e), args.Args[1].String()
	target, ok := args.First().Interface().(*box)
	if !ok || len(args.Args) != 3 {
		return run.fail(fmt.Errorf("%s() works with one argument, on a name that this template has set", method))
	}
	more, err := run.toValue(args.Args[2])
	if method == "append" {
		more = cty.TupleVal([]cty.Value{more})
	}
	switch {
	case err != nil:
	case method == "update" && value.IsMap(target.value) && value.IsMap(more):
		fields := value.Fields(target.value)
		maps.Copy(fields, value.Fields(more))
		target.value = cty.ObjectVal(fields)
	case method != "update" && value.IsList(target.value) && value.IsList(more):
		target.value = cty.TupleVal(append(target.value.AsValueSlice(), more.AsValueSlice()...))
	default:
		err = fmt.Errorf("cannot %s %s with %s", method, value.Kind(target.value), value.Kind(more))
	}
	return run.result(value.Null(), err)
}

func lookup(scope Scope) funcs.Func {
	return funcs.Define("kind term default= rstrip= errors=", func(a funcs.Args) (cty.Value, error) {
		kind := strings.TrimPrefix(a.Text("kind"), "ansible.builtin.")
		if kind == "vars" {
			v, err := scope.Variable(a.Text("term"))
			if value.IsUndefined(err) && a.Has("default") {
				return a.Value("default"), nil
			}
			return v, err
		}
		fn, ok := scope.Function(map[string]string{"env": "env", "file": "file", "template": "templatefile"}[kind])
		if !ok {
			return cty.NilVal, fmt.Errorf("the lookup %q is not supported. There are env, file, template and vars", kind)
		}
		v, err := fn([]cty.Value{a.Value("term")}, nil)
		switch {
		case err != nil && a.TextOr("errors", "") == "ignore":
			return value.Null(), nil
		case err != nil || !value.IsString(v):
			return v, err
		case kind == "env" && v.AsString() == "" && a.Has("default"):
			return a.Value("default"), nil
		case kind == "file" && (!a.Has("rstrip") || a.Flag("rstrip")):
			return cty.StringVal(strings.TrimRight(v.AsString(), " \t\r\n")), nil
		}
		return v, nil
	})
}

const maxRange = 100_000

func boundedRange() funcs.Func {
	return funcs.Define("start stop? step?", func(a funcs.Args) (cty.Value, error) {
		start := a.IntOr("start", 0)
		stop := a.IntOr("stop", 0)
		step := a.IntOr("step", 1)
		if !a.Has("stop") {
			start, stop = 0, start
		}
		var items []cty.Value
		for n := start; step > 0 && n < stop || step < 0 && n > stop; n += step {
			items = append(items, value.Int(n))
			if len(items) > maxRange {
				return cty.NilVal, errors.New("a range holds at most 100,000 numbers")
			}
		}
		return cty.TupleVal(items), nil
	})
}
