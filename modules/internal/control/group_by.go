package control

import (
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func groupByModule() *module.Module {
	return &module.Module{
		Name:                  "group_by",
		CallsArgumentsOptions: true,
		Summary:               "Puts the host in a group, for later plays and for group_vars. In HCL it is no change, since no host differs.",
		Args: []module.Arg{
			module.Path("key", "The group. Spaces become dashes.").AsRequired(),
			module.TextList("parents", "The groups to make it a child of."),
		},
		Results: []string{"add_group", "parent_groups"},
		Offline: true,
		Probes:  module.NoProbes,
		Plan: func(_ context.Context, c *module.Call) (plan module.Plan, err error) {
			if !c.Args.AreKnown() {
				return plan, value.ErrUnknown
			}
			dashed := func(name string) string { return strings.ReplaceAll(name, " ", "-") }
			added := module.NewHost{Name: c.InventoryHostname, Groups: []string{dashed(c.Args.String("key"))}}
			for _, parent := range c.Args.Strings("parents") {
				added.Parents = append(added.Parents, dashed(parent))
			}
			plan.AddHosts = []module.NewHost{added}
			plan.SetText("add_group", added.Groups[0])
			plan.Set("parent_groups", value.Strings(added.Parents))
			if added.Parents == nil {
				plan.Set("parent_groups", value.Strings([]string{"all"}))
			}
			return plan, nil
		},
	}
}
