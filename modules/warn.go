package modules

import (
	"context"
)

func (builtin) Warn() *Module {
	return &Module{
		Name:    "warn",
		Summary: "Prints a warning, and goes on. For what is known before the run, use a validation with warning = true.",
		Args:    []Arg{text("msg", "What is doubtful, and what to do about it.").required()},
		Probes:  noProbes,
		Plan: func(_ context.Context, c *Call) (Plan, error) {
			c.builtinEnv().Warn("Warning: " + c.Args.String("msg"))
			return Plan{}, nil
		},
	}
}
