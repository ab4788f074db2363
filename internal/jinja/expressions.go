package jinja

import (
	"cmp"
	"strings"

	"github.com/runner/runner/internal/jinja/syntax"
	"github.com/runner/runner/internal/python"
	"github.com/runner/runner/internal/value"
)

// eval returns an expression's value. A list or map in it may be one that the template has changed since: see settled.
func (r *run) eval(e syntax.Expr, f *frame) value.Value {
	switch e := e.(type) {
	case *syntax.Const:
		if r.inCondition {
			return r.embedded(e, f)
		}
		return e.Value
	case *syntax.Name:
		return r.name(e, f)
	case *syntax.Attribute:
		return r.ownPart(e, f, r.item(e.Of, r.eval(e.Of, f), value.String(e.Name)))
	case *syntax.Item:
		return r.ownPart(e, f, r.item(e.Of, r.eval(e.Of, f), r.eval(e.Key, f)))
	case *syntax.Slice:
		return r.slice(e, f)
	case *syntax.List:
		if e.Tuple {
			return r.immediate(e.At, r.literal(value.Tuple.Of(r.evalAll(e.Items, f)...)), nil)
		}
		return r.immediate(e.At, r.literal(value.List(r.evalAll(e.Items, f)...)), nil)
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

func (r *run) evalAll(all []syntax.Expr, f *frame) []value.Value {
	values := make([]value.Value, len(all))
	for i, e := range all {
		values[i] = r.eval(e, f)
	}
	return values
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
	if found.IsOmitted() {
		return python.Omit()
	} else if python.FailureOf(found) == nil {
		return found
	} else if name := key.AsString(); python.Method(of, name) != nil || isMutator(of, name) {
		return function(name, func(at syntax.At, args []value.Value, named value.Value) value.Value {
			return r.method(at, of, name, args, named)
		})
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

func (r *run) unary(e *syntax.Unary, f *frame) value.Value {
	operand := r.eval(e.Operand, f)
	if e.Operator != "not" {
		result, err := python.Sign(e.Operator, operand)
		return r.immediate(e.At, r.scope.Derive(result, operand), err)
	} else if holds, known := r.truth(e.At, operand); known {
		return value.Bool(!holds)
	}
	return value.Unknown()
}

func (r *run) binary(e *syntax.Binary, f *frame) value.Value {
	left := r.eval(e.Left, f)
	if e.Operator == "and" || e.Operator == "or" {
		if holds, known := r.truth(e.At, left); !known {
			return r.guessEach(f, e.Right)
		} else if holds == (e.Operator == "or") {
			return left
		}
		return r.eval(e.Right, f)
	}
	right := r.settled(r.eval(e.Right, f))
	left = r.settled(left)
	if err := python.Check(left, right); err != nil || r.err != nil {
		return r.fail(e.At, cmp.Or(r.err, err))
	}
	var result value.Value
	var err error
	if e.Operator == "~" || e.Operator == "%" {
		// Both print their operands, and a secret in a lazy map shows only once that is computed.
		left, right = left.MapLeaves(value.Value.Force), right.MapLeaves(value.Value.Force)
	}
	if e.Operator == "~" {
		result, err = concatenate(left, right)
	} else {
		result, err = python.Operate(e.Operator, left, right)
	}
	if err == nil && !result.IsList() {
		result = r.scope.Derive(result, left, right)
	} else if r.isLiteral(left) && r.isLiteral(right) {
		result = r.literal(result)
	}
	return r.immediate(e.At, result, err)
}

func concatenate(left, right value.Value) (value.Value, error) {
	first, err := python.Str(left)
	second, secondErr := python.Str(right)
	return value.String(first + second), cmp.Or(err, secondErr)
}

func (r *run) compare(e *syntax.Compare, f *frame) value.Value {
	left := r.eval(e.Operands[0], f)
	for i, operator := range e.Operators {
		right := r.eval(e.Operands[i+1], f)
		holds, err := r.holds(operator, left, right)
		if err != nil || !holds {
			return r.immediate(e.At, value.Bool(false), err)
		}
		left = right
	}
	return value.Bool(true)
}

func (r *run) holds(operator string, left, right value.Value) (bool, error) {
	if changed := r.changedMap(right); changed != nil && strings.HasSuffix(operator, "in") {
		_, found := changed.Get(left)
		return found == (operator == "in"), python.Hashable(left)
	}
	return python.Compare(operator, r.settled(left), r.settled(right))
}

func (r *run) conditional(e *syntax.Conditional, f *frame) value.Value {
	switch holds, known := r.truth(e.Test.Offset(), r.eval(e.Test, f)); {
	case !known:
		return r.guessEach(f, e.Then, e.Else)
	case holds:
		return r.eval(e.Then, f)
	case e.Else == nil:
		return python.Absent()
	}
	return r.eval(e.Else, f)
}

// guessEach looks for missing variables in expressions that the real run may not evaluate.
func (r *run) guessEach(f *frame, all ...syntax.Expr) value.Value {
	for _, e := range all {
		r.guess(func() {
			if failure := python.FailureOf(r.eval(e, f)); failure != nil {
				r.fail(e.Offset(), failure)
			}
		})
	}
	return value.Unknown()
}

// embedded renders a string that has {{ }} inside it. Ansible does so in conditions and in the terms of a lookup, and nowhere else.
func (r *run) embedded(e *syntax.Const, f *frame) (result value.Value) {
	if value.TextNode(e.Value.AsString(), r.template.where).Form != value.TemplateForm {
		return e.Value
	}
	options := syntax.Defaults()
	options.LiteralBackslashes = true
	t, err := r.parse(e.Value.AsString(), options, template{where: r.template.position(e.At)})
	if err != nil {
		return r.deferred(e.At, result, err)
	}
	outer := r.inCondition
	r.inCondition = false
	r.nested(e.At, t, func() { result = r.render(t, f.child()) })
	r.inCondition = outer
	return r.caught(result)
}
