package hclexpr

import (
	"errors"
	"math"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// condition takes "yes" and "False", as INI files and -e give them.
type condition struct {
	node
	where source.Position
}

func (c *condition) eval(f frame) (value.Value, error) {
	v, err := c.node.eval(f)
	if err != nil || !v.IsKnown() {
		return value.Unknown(), err
	}
	yes, err := v.ToBool()
	if err != nil {
		return value.Unknown(), source.At(c.where, err)
	}
	return value.Bool(yes), nil
}

type not struct{ operand node }

func (n not) eval(f frame) (value.Value, error) {
	v, err := n.operand.eval(f)
	if err != nil || !v.IsKnown() {
		return v, err
	}
	return value.Bool(!v.IsTrue()), nil
}

// guessed keeps, of the errors in a branch that the real run may not take, only those of a missing variable.
func guessed(err error) error {
	var kept source.Problems
	for _, p := range source.At(source.Position{}, err) {
		var undefined *value.Undefined
		if errors.As(p, &undefined) && undefined.Variable != "" {
			uncertain := *p
			uncertain.Cause = value.Uncertain{Err: undefined}
			kept = append(kept, &uncertain)
		}
	}
	return kept.Err()
}

type choice struct{ condition, then, otherwise node }

func (c *choice) eval(f frame) (value.Value, error) {
	holds, err := c.condition.eval(f)
	switch {
	case err != nil:
		return value.Null(), err
	case !holds.IsKnown():
		_, err := tuple{c.then, c.otherwise}.items(f)
		return value.Unknown(), guessed(err)
	case holds.IsTrue():
		return c.then.eval(f)
	}
	return c.otherwise.eval(f)
}

// logic is && or ||. decisive is the operand that settles it: true for ||.
type logic struct {
	left, right node
	decisive    bool
}

func (l *logic) eval(f frame) (value.Value, error) {
	left, err := l.left.eval(f)
	if err != nil || left.IsKnown() && left.IsTrue() == l.decisive {
		return left, err
	}
	right, err := l.right.eval(f)
	if left.IsKnown() || right.IsKnown() && right.IsTrue() == l.decisive {
		return right, err
	}
	return left, guessed(err)
}

type equality struct {
	operands tuple
	wanted   bool
	comparison
}

func (e *equality) eval(f frame) (value.Value, error) {
	sides, err := e.operands.items(f)
	if err != nil || !sides[0].IsWhollyKnown() || !sides[1].IsWhollyKnown() {
		return value.Unknown(), err
	}
	e.check(f.Scope, sides[0], sides[1])
	return value.Bool(value.Equal(sides[0], sides[1]) == e.wanted), nil
}

// arithmetic also compares. The library does the sums, which are decimal: 0.1 + 0.2 is 0.3.
type arithmetic struct {
	op       *hclsyntax.Operation
	operands tuple
	where    source.Position
}

func (a *arithmetic) eval(f frame) (value.Value, error) {
	operands, err := a.operands.items(f)
	if err != nil {
		return value.Null(), err
	}
	left, errLeft := operands[0].ToNumber()
	right, errRight := operands[1].ToNumber()
	if err := errors.Join(errLeft, errRight); err != nil {
		return failAt(a.where, err)
	}
	if !left.IsKnown() || !right.IsKnown() {
		return value.Unknown(), nil
	}
	if a.op == hclsyntax.OpDivide && right.AsFloat() == 0 {
		return failAt(a.where, errors.New("division by zero"))
	}
	sum, err := a.op.Impl.Call([]cty.Value{ctyvalue.To(left), ctyvalue.To(right)})
	if err != nil {
		return failAt(a.where, err)
	}
	result := ctyvalue.From(sum)
	if math.IsInf(result.AsFloat(), 0) {
		return failAt(a.where, errors.New("the number is too large"))
	}
	return f.Derive(result, left, right), nil
}
