package system

import (
	"context"
	"slices"

	"github.com/runner/runner/internal/module"
)

func groupModule() *module.Module {
	return &module.Module{
		Name:    "group",
		Summary: "Makes, changes or removes a local group.",
		Args: []module.Arg{
			module.Word("name", "The group.").AsRequired(),
			module.Choice("state", "Whether it should exist.", "present", "absent"),
			module.Number("gid", "Its id."),
			module.Flag("system", false, "Give a new group a system id."),
		},
		Probes: accountProbes,
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			groups, err := readAccounts(ctx, c, groupFile)
			if err != nil {
				return plan, err
			}
			name := c.Args.String("name")
			have := groups.find(c.Args.String("name"))
			var options []string
			if c.Args.Has("gid") && (have == nil || have[2] != c.Args.String("gid")) {
				options = []string{"-g", c.Args.String("gid")}
			}
			if have == nil && c.Args.Bool("system") {
				options = append(options, "-r")
			}
			var commands []module.Command
			switch absent := c.Args.String("state") == "absent"; {
			case absent && have != nil:
				commands = append(commands, module.Argv("groupdel", name))
			case !absent && have == nil:
				commands = append(commands, module.Argv(slices.Concat([]string{"groupadd"}, options, []string{name})...))
			case !absent && options != nil:
				commands = append(commands, module.Argv(slices.Concat([]string{"groupmod"}, options, []string{name})...))
			}
			return managingAccounts(ctx, c, plan, commands)
		},
	}
}
