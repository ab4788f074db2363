package control

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func setStatsModule() *module.Module {
	return &module.Module{
		Name:                  "set_stats",
		CallsArgumentsOptions: true,
		Summary:               "Puts figures of your own into the task's result, for whatever reads --output json.",
		Args: []module.Arg{
			{Name: "data", Type: schema.MapOf(schema.Any()), Default: value.Object(nil), Doc: "The figures, by name."},
			module.Flag("per_host", false, "Tells the reader that they are this host's own."),
			module.Flag("aggregate", true, "Tells the reader to add them to earlier ones."),
		},
		Results: []string{"ansible_stats"},
		Probes:  module.NoProbes,
		Check: func(c *module.Call) error {
			for _, name := range c.Args["data"].Keys() {
				if err := value.CheckName(name); err != nil {
					return err
				}
			}
			return nil
		},
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			plan.Set("ansible_stats", value.Object(c.Args))
			return plan, nil
		},
	}
}
