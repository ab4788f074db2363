package control

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func setFactModule() *module.Module {
	return &module.Module{
		Name:          "set_fact",
		Summary:       "Sets variables of the host for the rest of the run. Each argument is one variable.",
		OpenArgs:      true,
		Offline:       true,
		SetsVariables: true,
		Results:       []string{"ansible_facts"},
		Probes:        module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Facts = c.Args
			plan.Set("ansible_facts", value.Object(c.Args))
			return plan, nil
		},
	}
}
