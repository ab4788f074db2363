package modules

import (
	"context"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/value"
)

func (builtin) Debug() *Module {
	return &Module{
		Name:    "debug",
		Summary: "Prints a value.",
		Args: []Arg{
			anything("msg", "Any value. A list or map is shown as JSON."),
			anything("var", "A variable, or its name as a string."),
		},
		Probes: noProbes,
		Plan: func(_ context.Context, c *Call) (plan Plan, err error) {
			shown := c.Args["msg"]
			if c.Args.Has("var") {
				shown = namedOrItself(c, c.Args["var"])
			}
			plan.Msg, plan.Show = value.Text(shown), true
			return plan, nil
		},
	}
}

func namedOrItself(c *Call, given cty.Value) cty.Value {
	keys := strings.Split(value.Text(given), ".")
	v, err := c.Env.Variable(keys[0])
	for i := 1; i < len(keys) && err == nil; i++ {
		v, err = value.Step(v, cty.StringVal(keys[i]), "")
	}
	if err != nil || v.IsNull() {
		return given
	}
	return value.Force(v)
}
