package modules

import (
	"context"
)

func (builtin) Fail() *Module {
	return &Module{
		Name:    "fail",
		Summary: "Fails the host.",
		Args:    []Arg{text("msg", "Why.").or("failed as the playbook asked")},
		Probes:  noProbes,
		Plan: func(_ context.Context, c *Call) (Plan, error) {
			return Plan{Result: Result{Failed: true, Msg: c.Args.String("msg")}}, nil
		},
	}
}
