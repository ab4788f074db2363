package jinja

import (
	"cmp"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func (r *run) unary(e *syntax.Unary, f *frame) value.Value {
	operand := r.eval(e.Operand, f)
	if e.Operator != "not" {
		result, err := python.Sign(e.Operator, operand)
		return r.immediate(e.At, r.scope.Derive(result, operand), err)
	}
	if holds, known := r.truth(e.At, operand); known {
		return value.Bool(!holds)
	}
	return value.Unknown()
}

func (r *run) binary(e *syntax.Binary, f *frame) value.Value {
	left := r.eval(e.Left, f)
	if e.Operator == "and" || e.Operator == "or" {
		return r.logical(e, left, f)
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
		left, right = forced(left), forced(right)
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

func (r *run) logical(e *syntax.Binary, left value.Value, f *frame) value.Value {
	holds, known := r.truth(e.At, left)
	if !known {
		return r.afterUnknown(e, f)
	}
	if holds == (e.Operator == "or") {
		return left
	}
	return r.eval(e.Right, f)
}

// afterUnknown is and, or or, whose left side only the run knows. Where only the truth counts, the right side may settle it.
func (r *run) afterUnknown(e *syntax.Binary, f *frame) value.Value {
	right := r.guessOne(f, e.Right)
	holds, err := python.Truth(right)
	if err == nil && holds == (e.Operator == "or") && r.onlyTruthCounts(e) {
		return value.Bool(holds)
	}
	return value.Unknown()
}

// onlyTruthCounts reports whether there is nothing but and, or and not between e and the top of a condition.
func (r *run) onlyTruthCounts(e *syntax.Binary) bool {
	if !r.inCondition || r.template.isText() {
		return false
	}
	whole, ok := r.template.Body[0].(*syntax.Print)
	return ok && isLogicalPart(e, whole.Value)
}

func isLogicalPart(part, whole syntax.Expr) bool {
	switch e := whole.(type) {
	case *syntax.Unary:
		return e.Operator == "not" && isLogicalPart(part, e.Operand)
	case *syntax.Binary:
		isLogical := e.Operator == "and" || e.Operator == "or"
		return isLogical && (part == whole || isLogicalPart(part, e.Left) || isLogicalPart(part, e.Right))
	}
	return false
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
	if changed := r.changedMap(right); changed != nil && (operator == "in" || operator == "not in") {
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
		r.guessOne(f, e)
	}
	return value.Unknown()
}

// guessOne returns what the expression would be, if that can be told.
func (r *run) guessOne(f *frame, e syntax.Expr) value.Value {
	guessed := value.Unknown()
	r.guess(func() {
		v := r.eval(e, f)
		if failure := python.FailureOf(v); failure != nil {
			r.fail(e.Offset(), failure)
		} else if r.err == nil {
			guessed = r.current(v)
		}
	})
	return guessed
}

// forced computes the lazy maps in v. A failure stays in its place, and counts when it is used.
func forced(v value.Value) value.Value {
	v, _ = python.Force(v)
	return v
}
