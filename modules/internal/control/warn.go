package control

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func warnModule() *module.Module {
	return &module.Module{
		Name:      "warn",
		OnlyTells: true,
		Summary:   "Prints a warning, and goes on. For what is known before the run, use a validation with warning = true.",
		Args:      []module.Arg{module.Text("msg", "What is doubtful, and what to do about it.").AsRequired()},
		Probes:    module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return module.Plan{Result: module.Result{Warnings: []string{c.Args.String("msg")}}}, nil
		},
	}
}
