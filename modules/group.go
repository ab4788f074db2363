package modules

import (
	"context"
	"slices"
)

func (builtin) Group() *Module {
	return &Module{
		Name:    "group",
		Summary: "Makes, changes or removes a local group.",
		Args: []Arg{
			word("name", "The group.").required(),
			choice("state", "Whether it should exist.", "present", "absent"),
			number("gid", "Its id."),
			flag("system", false, "Give a new group a system id."),
		},
		Probes: accountProbes,
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			groups, err := c.accounts(ctx, groupFile)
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
			var commands []Command
			switch absent := c.Args.String("state") == "absent"; {
			case absent && have != nil:
				commands = append(commands, argv("groupdel", name))
			case !absent && have == nil:
				commands = append(commands, argv(slices.Concat([]string{"groupadd"}, options, []string{name})...))
			case !absent && options != nil:
				commands = append(commands, argv(slices.Concat([]string{"groupmod"}, options, []string{name})...))
			}
			return c.managingAccounts(ctx, plan, commands)
		},
	}
}
