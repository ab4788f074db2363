package modules

import (
	"context"

	"github.com/zclconf/go-cty/cty"
)

func (builtin) SetFact() *Module {
	return &Module{
		Name:     "set_fact",
		Summary:  "Sets variables of the host for the rest of the run. Each argument is one variable.",
		OpenArgs: true,
		Offline:  true,
		Results:  []string{"ansible_facts"},
		Probes:   noProbes,
		Plan: func(_ context.Context, c *Call) (plan Plan, err error) {
			plan.Facts = c.Args
			plan.Set("ansible_facts", cty.ObjectVal(c.Args))
			return plan, nil
		},
	}
}
