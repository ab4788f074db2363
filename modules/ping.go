package modules

import (
	"context"
)

func (builtin) Ping() *Module {
	return &Module{
		Name:    "ping",
		Summary: "Checks that the host can be reached and has a shell.",
		Results: []string{"ping"},
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			plan.setText("ping", "pong")
			return plan, c.Host.Prefetch(ctx)
		},
	}
}
