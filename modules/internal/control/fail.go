package control

import (
	"context"

	"github.com/runner/runner/internal/module"
)

func failModule() *module.Module {
	return &module.Module{
		Name:    "fail",
		Summary: "Fails the host.",
		Args:    []module.Arg{module.Text("msg", "Why.").WithDefault("failed as the playbook asked")},
		Probes:  module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return module.Plan{Result: module.Result{Failed: true, Msg: c.Args.String("msg")}}, nil
		},
	}
}
