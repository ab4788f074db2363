package commands

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func pingModule() *module.Module {
	return &module.Module{
		Name:    "ping",
		Summary: "Checks that the host can be reached and has a shell.",
		Args:    []module.Arg{module.Text("data", `What to answer; "crash" fails.`).WithDefault("pong")},
		Results: []string{"ping"},
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.SetText("ping", c.Args.String("data"))
			if c.Args.String("data") == "crash" {
				plan.Failed, plan.Msg = true, "boom"
			}
			return plan, c.Host.Prefetch(ctx)
		},
	}
}
