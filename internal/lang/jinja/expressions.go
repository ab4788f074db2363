package jinja

import (
	"fmt"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// eval returns an expression's value. A list or map in it may be one that the template has changed since: see settled.
func (r *run) eval(e syntax.Expr, f *frame) value.Value {
	switch e := e.(type) {
	case *syntax.Const:
		return r.constant(e, f)
	case *syntax.Name:
		return r.name(e, f)
	case *syntax.Attribute:
		return r.attribute(e, f)
	case *syntax.Item:
		return r.ownPart(e, f, r.item(e.Of, r.eval(e.Of, f), r.eval(e.Key, f)))
	case *syntax.Slice:
		return r.slice(e, f)
	case *syntax.List:
		return r.list(e, f)
	case *syntax.Dict:
		return r.dict(e, f)
	case *syntax.Unary:
		return r.unary(e, f)
	case *syntax.Binary:
		return r.binary(e, f)
	case *syntax.Compare:
		return r.compare(e, f)
	case *syntax.Conditional:
		return r.conditional(e, f)
	case *syntax.Filter:
		args, named := r.arguments(&e.Arguments, f, r.passed(r.eval(e.Of, f)))
		return r.apply(e.At, e.Name, e.Test, args, named)
	case *syntax.Call:
		return r.call(e, f, value.Null())
	case *syntax.Capture:
		return r.capture(e.Body, f.child())
	}
	return value.Null()
}

func (r *run) constant(e *syntax.Const, f *frame) value.Value {
	if r.inCondition {
		return r.embedded(e, f)
	}
	r.noteNested(e.Value)
	return e.Value
}

func (r *run) list(e *syntax.List, f *frame) value.Value {
	flavor := value.PlainList
	if e.Tuple {
		flavor = value.Tuple
	}
	items := make([]value.Value, len(e.Items))
	for i, item := range e.Items {
		items[i] = r.eval(item, f)
	}
	return r.immediate(e.At, r.literal(flavor.Of(items...)), nil)
}

// attribute evaluates a.b. After a dot, a map's method wins over its entry of that name.
func (r *run) attribute(e *syntax.Attribute, f *frame) value.Value {
	of := r.eval(e.Of, f)
	if e.IsMapMethod && python.IsMapping(of) && hasMethod(of, e.Name) {
		return r.boundMethod(fmt.Sprintf("%s (for an entry of that name, write ['%[1]s'])", e.Name), of, e.Name)
	}
	return r.ownPart(e, f, r.item(e.Of, of, value.String(e.Name)))
}

func (r *run) boundMethod(shown string, of value.Value, name string) value.Value {
	return function(shown, func(at syntax.At, args []value.Value, named value.Value) value.Value {
		return r.method(at, of, name, args, named)
	})
}

// truth evaluates a test. known is false also when it failed.
func (r *run) truth(at syntax.At, v value.Value) (holds, known bool) {
	holds, err := python.Truth(r.current(v))
	if err != nil {
		r.fail(at, err)
	}
	return holds, err == nil
}

func (r *run) item(written syntax.Expr, of, key value.Value) value.Value {
	if found, ok := r.changedEntry(of, key); ok {
		return found
	}
	of = r.current(of)
	found := python.Item(of, key, func() string { return spell(written) })
	switch {
	case found.IsOmitted():
		return r.omit()
	case python.FailureOf(found) == nil:
		return found
	case hasMethod(of, key.AsString()):
		return r.boundMethod(key.AsString(), of, key.AsString())
	}
	return r.deferred(written.Offset(), found, nil)
}

func (r *run) slice(e *syntax.Slice, f *frame) value.Value {
	of := r.current(r.eval(e.Of, f))
	if python.FailureOf(of) != nil {
		return of
	}
	var bounds [3]value.Value
	for i, bound := range e.Bounds {
		bounds[i] = r.eval(bound, f)
	}
	part, err := python.Slice(of, bounds)
	if err == nil && of.IsString() {
		part = r.scope.Derive(part, of)
	}
	return r.immediate(e.At, part, err)
}

func (r *run) dict(e *syntax.Dict, f *frame) value.Value {
	var entries value.MapBuilder
	for i, written := range e.Keys {
		key := r.eval(written, f)
		if err := python.Hashable(key); err != nil {
			return r.fail(written.Offset(), err)
		}
		entries.Put(key, r.eval(e.Values[i], f))
	}
	return r.immediate(e.At, r.literal(entries.Value()), nil)
}

// embedded renders a string that has {{ }} inside it. Ansible does so in conditions and in the terms of a lookup, and nowhere else.
func (r *run) embedded(e *syntax.Const, f *frame) (result value.Value) {
	if value.TextNode(e.Value.AsString(), r.template.where).Form != value.TemplateForm {
		return e.Value
	}
	t, err := r.parse(e.Value.AsString(), valueOptions(), template{where: r.template.position(e.At)})
	if err != nil {
		return r.deferred(e.At, result, err)
	}
	outer, keptText := r.inCondition, r.keepsText
	r.inCondition, r.keepsText = false, outer
	r.nested(e.At, t, func() { result = r.render(t, f.child()) })
	r.inCondition, r.keepsText = outer, keptText
	return r.caught(result)
}
