package packages

import (
	"cmp"
	"context"
	"strings"

	"github.com/runner/runner/internal/module"
)

func selectionsModule() *module.Module {
	selection := func(c *module.Call) module.Probe {
		return module.Query("dpkg", "--get-selections", c.Args.String("name"))
	}
	return &module.Module{
		Name:    "dpkg_selections",
		Summary: "Puts a package on hold, or marks it otherwise for dpkg. It installs and removes nothing.",
		Args: []module.Arg{
			module.Word("name", "The package.").AsRequired(),
			module.Choice("selection", "Its mark.", "install", "hold", "deinstall", "purge").WithoutDefault().AsRequired(),
		},
		Results: []string{"before", "after"},
		Probes:  func(c *module.Call) []module.Probe { return []module.Probe{selection(c)} },
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			name, want := c.Args.String("name"), c.Args.String("selection")
			line, err := c.Ask(ctx, selection(c))
			fields := strings.Fields(line)
			if err != nil || len(fields) < 2 {
				return plan, cmp.Or(err, module.Missingf("Failed to find package '%s' to perform selection '%s'.", name, want))
			}
			plan.SetText("before", fields[1])
			plan.SetText("after", want)
			if fields[1] == want {
				return plan, nil
			}
			c.AddDiff(&plan.Result, module.Diff{Name: name, Before: fields[1] + "\n", After: want + "\n"})
			return c.Running(plan, []module.Command{{Argv: []string{"dpkg", "--set-selections"}, Stdin: []byte(name + " " + want + "\n")}}), nil
		},
	}
}
