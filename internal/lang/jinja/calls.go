package jinja

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// callable is a macro, a global, a method or a recursive loop. named is a map, or null.
type callable interface {
	value.Opaque
	call(at syntax.At, args []value.Value, named value.Value) value.Value
}

type functionValue struct {
	name string
	body func(at syntax.At, args []value.Value, named value.Value) value.Value
}

func (f *functionValue) TypeName() string { return "the function " + f.name }

func (f *functionValue) call(at syntax.At, args []value.Value, named value.Value) value.Value {
	return f.body(at, args, named)
}

func function(name string, body func(at syntax.At, args []value.Value, named value.Value) value.Value) value.Value {
	return value.Wrap(&functionValue{name, body})
}

func (r *run) builtin(name string, fn *python.Function) value.Value {
	return function(name, func(at syntax.At, args []value.Value, named value.Value) value.Value {
		return r.invoke(at, name, fn, args, named)
	})
}

// arguments evaluates those of a call, after any that it has already.
func (r *run) arguments(a *syntax.Arguments, f *frame, first ...value.Value) ([]value.Value, value.Value) {
	args := append(make([]value.Value, 0, len(first)+len(a.Positional)), first...)
	for _, e := range a.Positional {
		args = append(args, r.passed(r.eval(e, f)))
	}
	if a.Star != nil {
		more, err := python.Iterate(r.current(r.eval(a.Star, f)))
		args = append(args, more...)
		if err != nil {
			args = append(args, r.fail(a.Star.Offset(), err))
		}
	}
	if a.Named == nil && a.StarStar == nil {
		return args, value.Null()
	}
	var named value.MapBuilder
	for i, e := range a.Named {
		named.Set(a.Names[i], r.passed(r.eval(e, f)))
	}
	if a.StarStar != nil {
		if more := r.current(r.eval(a.StarStar, f)); python.IsMapping(more) {
			_ = python.Update(&named, more)
		} else {
			args = append(args, r.fail(a.StarStar.Offset(), cmp.Or(python.Check(more), errors.New("** needs a map"))))
		}
	}
	return args, named.Value()
}

// call evaluates a call. caller is the body of {% call %}, or null.
func (r *run) call(e *syntax.Call, f *frame, caller value.Value) value.Value {
	attribute, isAttribute := e.Of.(*syntax.Attribute)
	if !isAttribute {
		return r.callValue(e, r.eval(e.Of, f), f, caller)
	}
	of := r.eval(attribute.Of, f)
	if hasMethod(of, attribute.Name) {
		args, named := r.arguments(&e.Arguments, f)
		return r.method(e.At, of, attribute.Name, args, named)
	}
	if python.LacksMethod(of, attribute.Name) {
		return r.deferred(e.At, of, fmt.Errorf("the method %s of %s is not supported", attribute.Name, python.Describe(of)))
	}
	return r.callValue(e, r.item(attribute.Of, of, value.String(attribute.Name)), f, caller)
}

func hasMethod(v value.Value, name string) bool {
	return python.Method(v, name) != nil || isMutator(v, name)
}

// callValue calls target. If that is a name which is no function here, it may be one of those that HCL has too.
func (r *run) callValue(e *syntax.Call, target value.Value, f *frame, caller value.Value) value.Value {
	args, named := r.arguments(&e.Arguments, f)
	if !caller.IsNull() {
		entries := named.Edit()
		entries.Set("caller", caller)
		named = entries.Value()
	}
	name, isName := e.Of.(*syntax.Name)
	if isName {
		r.renderTerms(name.Name, e.Positional, args, f)
	}
	fn, isFunction := target.AsOpaque().(callable)
	if isFunction && r.err == nil {
		return fn.call(e.At, args, named)
	}
	if isName && !isFunction {
		if result, ok := r.shared(e.At, name.Name, args, named); ok {
			return result
		}
	}
	notCallable := fmt.Errorf("%s is %s, not a function", spell(e.Of), target.Describe())
	return r.deferred(e.At, target, cmp.Or(r.err, python.Check(target), notCallable))
}

func (r *run) method(at syntax.At, of value.Value, name string, args []value.Value, named value.Value) value.Value {
	if isMutator(of, name) {
		result, err := r.mutate(of, name, args, named)
		return r.deferred(at, r.passed(result), callError(name, err))
	}
	if name == "get" && len(args) > 0 {
		if found, ok := r.changedEntry(of, args[0]); ok {
			return r.passed(found)
		}
	}
	return r.invoke(at, name, python.Method(of, name), append([]value.Value{r.passed(of)}, args...), named)
}

// invoke calls a function that knows nothing of the rendering.
func (r *run) invoke(at syntax.At, name string, fn *python.Function, args []value.Value, named value.Value) value.Value {
	if r.err != nil {
		return python.Fail(r.err)
	}
	for i, arg := range args {
		args[i] = r.settled(arg)
	}
	if fn.IsVolatile() {
		r.scope.Volatile()
	}
	result, inputs, err := fn.Trace(args, r.settled(named))
	if err == nil && !result.TooLarge() {
		result = r.scope.Derive(result, inputs...)
	}
	return r.deferred(at, result, callError(name, err))
}

// shared calls a function of the table that HCL and pongo2 use, such as image or cidrhost.
func (r *run) shared(at syntax.At, name string, args []value.Value, named value.Value) (value.Value, bool) {
	fn, ok := r.scope.Function(name)
	if !ok || r.err != nil {
		return value.Null(), false
	}
	all, err := asData(r.settled(value.List(value.List(args...), named)))
	if err != nil || !all.IsWhollyKnown() {
		return r.deferred(at, value.Unknown(), err), true
	}
	result, err := fn(all.Items()[0].Items(), all.Items()[1].Fields())
	return r.deferred(at, result, callError(name, err)), true
}

// callError names the function that failed, unless the error comes from one of its arguments or has a place of its own.
func callError(name string, err error) error {
	if err == nil || errors.As(err, new(*python.Failure)) || errors.As(err, new(*source.Problem)) {
		return err
	}
	return fmt.Errorf("%s(): %w", name, err)
}
