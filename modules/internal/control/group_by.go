package control

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func groupByModule() *module.Module {
	return &module.Module{
		Name:    "group_by",
		Summary: "Puts the host in a group, for later plays and for group_vars. It is no change, since no host differs.",
		Args:    []module.Arg{module.Path("key", "The group. Spaces become dashes.").AsRequired()},
		Offline: true,
		Probes:  module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			if !c.Args["key"].IsKnown() {
				return plan, value.ErrUnknown
			}
			plan.AddHosts = []module.NewHost{{Name: c.InventoryHostname, Groups: []string{strings.ReplaceAll(c.Args.String("key"), " ", "-")}}}
			return plan, nil
		},
	}
}
