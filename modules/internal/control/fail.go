package control

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func failModule() *module.Module {
	why := module.Anything("msg", "Why.").WithDefault("failed as the playbook asked")
	why.AnsibleDefault = value.String("Failed as requested from task")
	return &module.Module{
		Name:                  "fail",
		CallsArgumentsOptions: true,
		OnlyTells:             true,
		Summary:               "Fails the host.",
		Args:                  []module.Arg{why},
		Probes:                module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Failed, plan.Msg = true, c.Args.String("msg")
			plan.Set("msg", c.Args["msg"])
			return plan, nil
		},
	}
}
