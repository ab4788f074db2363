package jinja

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// apply runs a filter or a test on args[0]. Those here see undefined values, or call others; the rest are in package filters.
func (r *run) apply(at syntax.At, name string, isTest bool, args []value.Value, named value.Value) value.Value {
	own, table, kind := r.ownFilter, r.library().Filters, "filter"
	if isTest {
		own, table, kind = r.ownTest, r.library().Tests, "test"
	}
	if err := r.foreign(kind, name); err != nil {
		return r.fail(at, r.cannotRun(at, err))
	}
	// A collection's name, as in ansible.utils.ipaddr, adds nothing: no two have the same filter.
	name = name[strings.LastIndexByte(name, '.')+1:]
	if fn := table[name]; fn != nil {
		return r.invoke(at, name, fn, args, named)
	} else if fn := own(at, name); fn != nil {
		result, err := fn(args, named)
		return r.deferred(at, result, callError(name, err))
	} else if !isTest {
		if result, ok := r.shared(at, name, args, named); ok {
			return result
		}
	}
	return r.fail(at, r.cannotRun(at, r.unknownPlugin(kind, name)))
}

type ownFunction func(args []value.Value, named value.Value) (value.Value, error)

func (r *run) ownFilter(at syntax.At, name string) ownFunction {
	switch name {
	case "default", "d":
		return r.defaultFilter
	case "mandatory":
		return mandatory
	case "ternary":
		return r.ternary
	case "type_debug":
		return typeDebug
	case "map":
		return func(args []value.Value, named value.Value) (value.Value, error) { return r.mapFilter(at, args, named) }
	case "select", "reject", "selectattr", "rejectattr":
		return func(args []value.Value, named value.Value) (value.Value, error) {
			return r.selectFilter(at, name, args, named)
		}
	}
	return nil
}

func (r *run) ownTest(at syntax.At, name string) ownFunction {
	var test func(v value.Value) bool
	switch name {
	case "defined", "undefined":
		return func(args []value.Value, _ value.Value) (value.Value, error) {
			if python.IsUndefined(args[0]) || python.IsAbsent(args[0]) {
				return value.Bool(name == "undefined"), nil
			}
			return value.Bool(name == "defined"), python.Check(args[0])
		}
	case "callable":
		test = func(v value.Value) bool { return isA[callable](v) }
	case "filter":
		test = func(v value.Value) bool {
			return r.library().Filters[v.AsString()] != nil || r.ownFilter(at, v.AsString()) != nil
		}
	case "test":
		test = func(v value.Value) bool {
			return r.library().Tests[v.AsString()] != nil || r.ownTest(at, v.AsString()) != nil
		}
	default:
		return nil
	}
	return func(args []value.Value, _ value.Value) (value.Value, error) {
		v := args[0]
		if text := v.AsString(); strings.Count(text, ".") == 2 {
			v = value.String(text[strings.LastIndexByte(text, '.')+1:])
		}
		return value.Bool(test(v)), python.Check(v)
	}
}

func isA[T any](v value.Value) bool {
	_, ok := v.AsOpaque().(T)
	return ok
}

// bindLoosely puts arguments in the order of names, without looking at them. Those left out are the defaults,
// which go with the last names.
func bindLoosely(args []value.Value, named value.Value, names []string, defaults ...value.Value) ([]value.Value, error) {
	used := 0
	for i := len(args); i < len(names); i++ {
		v, ok := named.Get(value.String(names[i]))
		if optional := i - len(names) + len(defaults); ok {
			used++
		} else if optional >= 0 {
			v = defaults[optional]
		} else {
			break
		}
		args = append(args, v)
	}
	if len(args) != len(names) || used != named.Len() {
		return nil, fmt.Errorf("it takes (%s)", strings.Join(names, ", "))
	}
	return args, nil
}

func (r *run) defaultFilter(args []value.Value, named value.Value) (value.Value, error) {
	args, err := bindLoosely(args, named, []string{"value", "default_value", "boolean"}, value.String(""), value.Bool(false))
	switch {
	case err != nil:
		return value.Null(), err
	case args[2].Kind() != value.BoolKind:
		return value.Null(), cmp.Or(python.Check(args[2]), errors.New("boolean must be true or false"))
	case python.IsUndefined(args[0]):
		return args[1], nil
	case !args[2].IsTrue():
		return args[0], nil
	}
	if holds, err := python.Truth(r.current(args[0])); holds || err != nil {
		return args[0], err
	}
	return args[1], nil
}

func mandatory(args []value.Value, named value.Value) (value.Value, error) {
	args, err := bindLoosely(args, named, []string{"a", "msg"}, value.Null())
	if err != nil {
		return value.Null(), err
	} else if !python.IsUndefined(args[0]) {
		return args[0], nil
	} else if args[1].IsNull() {
		return args[0], errors.New(python.FailureOf(args[0]).Error())
	}
	return args[0], errors.New(strings.Trim(args[1].Shown(), `"`))
}

func (r *run) ternary(args []value.Value, named value.Value) (value.Value, error) {
	args, err := bindLoosely(args, named, []string{"value", "true_val", "false_val", "none_val"}, value.Null())
	if err != nil {
		return value.Null(), err
	} else if args[0].IsNull() && !args[3].IsNull() {
		return args[3], nil
	} else if holds, err := python.Truth(r.current(args[0])); holds || err != nil {
		return args[1], err
	}
	return args[2], nil
}

func typeDebug(args []value.Value, _ value.Value) (value.Value, error) {
	if python.IsUndefined(args[0]) {
		return value.String("UndefinedMarker"), nil
	}
	return value.String(python.TypeName(args[0])), python.Check(args[0])
}
