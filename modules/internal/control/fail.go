package control

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func failModule() *module.Module {
	return &module.Module{
		Name:                  "fail",
		CallsArgumentsOptions: true,
		OnlyTells:             true,
		Guards:                true,
		Summary:               "Fails the host.",
		Args:                  []module.Arg{module.Anything("msg", "Why.").WithDefault("Failed as requested from task")},
		Probes:                module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Failed, plan.Msg = true, c.Args.String("msg")
			plan.Set("msg", c.Args["msg"])
			return plan, nil
		},
	}
}
