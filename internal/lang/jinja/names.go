package jinja

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// frame holds the names that a template, a macro or one turn of a loop has set.
type frame struct {
	parent *frame
	names  []string
	values []value.Value
	// page is set on the frame at the top of a template.
	page *page
	// isolated hides the variables, as an import without context does.
	isolated bool
}

func (f *frame) child() *frame { return &frame{parent: f, isolated: f.isolated} }

func (f *frame) set(name string, v value.Value) {
	if i := slices.Index(f.names, name); i >= 0 {
		f.values[i] = v
	} else {
		f.names = append(f.names, name)
		f.values = append(f.values, v)
	}
}

func (f *frame) get(name string) (value.Value, bool) {
	for ; f != nil; f = f.parent {
		if i := slices.Index(f.names, name); i >= 0 {
			return f.values[i], true
		}
	}
	return value.Null(), false
}

// name finds what the template has set, then a variable, and then a global.
func (r *run) name(e *syntax.Name, f *frame) value.Value {
	if v, ok := f.get(e.Name); ok {
		return v
	}
	if f.isolated {
		const advice = "%s is not defined in a template that is imported without context. Add \"with context\" to the import"
		return r.globalOr(e, f, undefined(advice, e.Name))
	}
	v := r.variable(e.Name)
	failure := python.FailureOf(v)
	switch {
	case failure == nil:
		return v
	case value.IsUnset(failure, e.Name):
		return r.globalOr(e, f, v)
	}
	return r.deferred(e.At, v, nil)
}

func (r *run) globalOr(e *syntax.Name, f *frame, failure value.Value) value.Value {
	if global, ok := r.global(e.Name, f); ok {
		return global
	}
	return r.deferred(e.At, failure, nil)
}

// variable asks the scope once, so that a list which the template changes stays the same list.
func (r *run) variable(name string) value.Value {
	if v, known := r.variables[name]; known {
		return v
	}
	if v, known := r.recall(drawnKey{name: name}); known {
		return v
	}
	v, volatile := r.read(name)
	switch {
	case volatile:
		r.keep(drawnKey{name: name}, v)
	case v.IsList() || v.IsMap() || python.FailureOf(v) != nil:
		if r.variables == nil {
			r.variables = map[string]value.Value{}
		}
		r.variables[name] = v
	}
	return v
}

// read returns a variable's value, or the failure that stands for it.
func (r *run) read(name string) (v value.Value, volatile bool) {
	v, volatile, err := r.scope.Read(name)
	switch {
	case r.dialect.IsOlder() && value.IsUndefined(err):
		// One undefined entry makes the whole variable undefined.
		return python.Fail(err), volatile
	case err != nil:
		return python.UsableParts(r.scope, name, err), volatile
	case v.IsOmitted():
		return r.omit(), volatile
	case volatile && r.template.Mutates:
		// Only a map that is not lazy can be changed.
		return forced(v), true
	}
	return v, volatile
}

// drawnKey names a volatile variable. Ansible draws x and vars.x apart.
type drawnKey struct {
	name        string
	throughVars bool
}

func (r *run) keep(key drawnKey, v value.Value) {
	if r.drawn == nil {
		r.drawn = map[drawnKey]value.Value{}
	}
	r.drawn[key] = v
}

// recall returns a volatile variable that this text has read before.
func (r *run) recall(key drawnKey) (value.Value, bool) {
	v, known := r.drawn[key]
	if known {
		// A loop that reads it cannot serve another host.
		r.scope.Volatile()
	}
	return v, known
}

func undefined(format string, args ...any) value.Value {
	return python.Fail(&value.Undefined{Message: fmt.Sprintf(format, args...)})
}

// assign gives a value to a name, to each name of a tuple, or to a namespace's attribute.
func (r *run) assign(target syntax.Expr, v value.Value, f *frame) {
	switch target := target.(type) {
	case *syntax.Name:
		f.set(target.Name, v)
	case *syntax.Attribute:
		owner := r.eval(target.Of, f)
		if space, ok := owner.AsOpaque().(*namespace); ok {
			space.entries.Set(target.Name, v)
		} else if owner.IsKnown() {
			r.failf(target.At, "only the attributes of a namespace() can be set, and %s is %s", spell(target.Of), owner.Describe())
		}
	case *syntax.List:
		r.unpack(target, v, f)
	}
}

func (r *run) unpack(target *syntax.List, v value.Value, f *frame) {
	parts, err := python.Iterate(r.current(v))
	if !v.IsKnown() {
		parts = slices.Repeat([]value.Value{v}, len(target.Items))
	}
	if len(parts) != len(target.Items) {
		r.fail(target.At, cmp.Or(err, fmt.Errorf("there are %d values for %d names", len(parts), len(target.Items))))
		return
	}
	for i, part := range parts {
		r.assign(target.Items[i], part, f)
	}
}

// spell writes a name and the steps after it, for an error.
func spell(e syntax.Expr) string {
	switch e := e.(type) {
	case *syntax.Name:
		return e.Name
	case *syntax.Const:
		return e.Value.JSON()
	case *syntax.Attribute:
		return spell(e.Of) + "." + e.Name
	case *syntax.Item:
		return spell(e.Of) + "[" + spell(e.Key) + "]"
	}
	return "(…)"
}

// allVariables is Ansible's vars.
type allVariables struct{ run *run }

func (a allVariables) Keys() []string { return a.run.scope.Names() }
func (a allVariables) Get(name string) (value.Value, error) {
	key := drawnKey{name: name, throughVars: true}
	if v, known := a.run.recall(key); known {
		return v, nil
	}
	v, volatile, err := a.run.scope.Read(name)
	if volatile && err == nil {
		a.run.keep(key, v)
	}
	return v, err
}

func (a allVariables) Definition(name string) *value.Node { return a.run.scope.Definition(name) }

func (a allVariables) Resolve(name string, definition *value.Node) (value.Value, error) {
	return a.run.scope.Resolve(name, definition)
}
