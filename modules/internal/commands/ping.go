package commands

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func pingModule() *module.Module {
	return &module.Module{
		Name:    "ping",
		Summary: "Checks that the host can be reached and has a shell.",
		Results: []string{"ping"},
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.SetText("ping", "pong")
			return plan, c.Host.Prefetch(ctx)
		},
	}
}
