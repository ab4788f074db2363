package hclexpr

import (
	"errors"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

type call struct {
	name string
	args []node
	// expand is the ... after the last argument.
	expand bool
	where  source.Position
	// compared is set for contains().
	compared *comparison
}

func (c *call) eval(f frame) (value.Value, error) {
	args := make([]value.Value, 0, len(c.args))
	for i, arg := range c.args {
		v, err := arg.eval(f)
		switch {
		case err != nil:
			return value.Null(), err
		case !c.expand || i < len(c.args)-1:
			args = append(args, v)
		case !v.IsKnown():
			return v, nil
		case !v.IsList():
			return failAt(c.where, errors.New("only a list can be expanded with ..."))
		default:
			args = append(args, v.Items()...)
		}
	}
	if c.compared != nil && args[0].IsList() {
		c.compared.checkContains(f.Scope, args[0], args[1])
	}
	v, err := funcs.Call(f.Scope, c.name, args)
	if err != nil {
		return failAt(c.where, err)
	}
	return v, nil
}

type try []node

func (t try) eval(f frame) (v value.Value, err error) {
	for _, attempt := range t {
		v, err = attempt.eval(f)
		if err == nil {
			break
		}
	}
	return v, err
}

type can struct{ node }

func (c can) eval(f frame) (value.Value, error) {
	v, err := c.node.eval(f)
	if err == nil && !v.IsKnown() {
		return v, nil
	}
	return value.Bool(err == nil), nil
}

type defined struct{ node }

func (d defined) eval(f frame) (value.Value, error) {
	v, err := d.node.eval(f)
	// A value that is there but wrong must never read as "not given".
	if err == nil && !v.IsKnown() || err != nil && !value.IsUndefined(err) {
		return v, err
	}
	return value.Bool(err == nil && !v.IsNull()), nil
}
