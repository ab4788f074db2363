package jinja

import (
	"cmp"
	"errors"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/signature"
	"github.com/runner/runner/internal/value"
)

// apply runs a filter or a test on args[0]. Those here see undefined values, or call others; the rest are in package filters.
func (r *run) apply(at syntax.At, name string, isTest bool, args []value.Value, named value.Value) value.Value {
	library := r.library
	if r.dialect.IsOlder() {
		library = r.olderLibrary
	}
	own, table, kind := r.ownFilter, library().Filters, "filter"
	if isTest {
		own, table, kind = r.ownTest, library().Tests, "test"
	}
	if result, ok := r.applyPython(at, kind, name, args, named); ok {
		return r.withOwnOmit(result)
	}
	keepsText := r.dialect.IsOlder() && !isTest && keepsItsText(name)
	// A collection's name, as in ansible.utils.ipaddr, adds nothing: no two have the same filter.
	name = ShortName(name)
	if r.dialect.IsOlder() {
		if result, differs := applyOlder(name, isTest, args[0]); differs {
			return result
		}
	}
	if keepsText {
		return python.AsKeptText(r.invoke(at, name, table[name], args, named))
	}
	if fn := table[name]; fn != nil {
		return r.invoke(at, name, fn, args, named)
	}
	if fn := own(at, name); fn != nil {
		result, err := fn(args, named)
		return r.deferred(at, result, callError(name, err))
	}
	if !isTest {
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
		test = isCallable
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
			v = value.String(ShortName(text))
		}
		return value.Bool(test(v)), python.Check(v)
	}
}

func isCallable(v value.Value) bool {
	_, ok := v.AsOpaque().(callable)
	return ok
}

var (
	defaultSignature   = signature.Parse("value default_value? boolean?")
	mandatorySignature = signature.Parse("a msg?")
	ternarySignature   = signature.Parse("value true_val false_val none_val?")
)

func (r *run) defaultFilter(args []value.Value, named value.Value) (value.Value, error) {
	a, err := defaultSignature.Bind(args, named)
	if err != nil {
		return value.Null(), err
	}
	v, fallback, boolean := a.Value("value"), a.Or("default_value", value.String("")), a.Or("boolean", value.Bool(false))
	if r.dialect.IsOlder() && python.Check(boolean) == nil {
		holds, _ := python.Truth(boolean)
		boolean = value.Bool(holds)
	}
	switch {
	case boolean.Kind() != value.BoolKind:
		return value.Null(), cmp.Or(python.Check(boolean), errors.New("boolean must be true or false"))
	case python.IsUndefined(v):
		return fallback, nil
	case !boolean.IsTrue():
		return v, nil
	}
	if holds, err := python.Truth(r.current(v)); holds || err != nil {
		return v, err
	}
	return fallback, nil
}

func mandatory(args []value.Value, named value.Value) (value.Value, error) {
	a, err := mandatorySignature.Bind(args, named)
	if err != nil {
		return value.Null(), err
	}
	v := a.Value("a")
	if !python.IsUndefined(v) {
		return v, nil
	}
	// A new error, so that default does not take it for an undefined value.
	if !a.Has("msg") {
		return v, errors.New(python.FailureOf(v).Error())
	}
	return v, errors.New(strings.Trim(a.Value("msg").Shown(), `"`))
}

func (r *run) ternary(args []value.Value, named value.Value) (value.Value, error) {
	a, err := ternarySignature.Bind(args, named)
	if err != nil {
		return value.Null(), err
	}
	if !a.Has("value") && a.Has("none_val") {
		return a.Value("none_val"), nil
	}
	if holds, err := python.Truth(r.current(a.Value("value"))); holds || err != nil {
		return a.Value("true_val"), err
	}
	return a.Value("false_val"), nil
}

func typeDebug(args []value.Value, _ value.Value) (value.Value, error) {
	if python.IsUndefined(args[0]) {
		return value.String("UndefinedMarker"), nil
	}
	return value.String(python.TypeName(args[0])), python.Check(args[0])
}
