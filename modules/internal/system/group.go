package system

import (
	"context"
	"slices"
	"strconv"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func groupModule() *module.Module {
	return &module.Module{
		Name:    "group",
		Summary: "Makes, changes or removes a group.",
		Args: []module.Arg{
			module.Word("name", "The group.").AsRequired(),
			module.Choice("state", "Whether it should exist.", "present", "absent"),
			module.Number("gid", "Its id."),
			module.Flag("non_unique", false, "Allow an id that another group has."),
			module.Number("gid_min", "The lowest id for a new group."),
			module.Number("gid_max", "The highest id for a new group."),
			module.Flag("system", false, "Give a new group a system id."),
			module.Flag("force", false, "With absent, remove it even if it is a user's primary group."),
			module.Flag("local", false, "Make a local group even if a directory service has one of that name."),
		},
		Results: []string{"name", "state", "gid", "system"},
		Probes:  accountProbes,
		Plan:    planGroup,
	}
}

func planGroup(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	have, err := readGroup(ctx, c, &plan.Result)
	commands := groupCommands(c.Args, have)
	if err != nil || commands == nil {
		return plan, err
	}
	plan.Changed = true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		if err := c.RunAll(ctx, commands...); err != nil {
			return err
		}
		_, err := readGroup(ctx, c, result)
		return err
	}
	return plan, needShadowTools(ctx, c, commands)
}

// readGroup also describes the group in the result.
func readGroup(ctx context.Context, c *module.Call, result *module.Result) (account, error) {
	have, err := findAccount(ctx, c, groupFile)
	result.SetAll(map[string]value.Value{"name": c.Args["name"], "state": c.Args["state"], "system": c.Args["system"]})
	if have != nil {
		gid, _ := strconv.Atoi(have[idColumn])
		result.Set("gid", value.Int(gid))
	}
	return have, err
}

func groupCommands(a module.Args, have account) []module.Command {
	run := func(program string, flags ...[]string) []module.Command {
		return []module.Command{module.Argv(slices.Concat([]string{program}, slices.Concat(flags...), []string{a.String("name")})...)}
	}
	id := differing(a, have, []field{{"gid", "-g", idColumn}})
	id = append(id, module.Only(id != nil && a.Bool("non_unique"), "-o")...)
	switch absent := a.String("state") == "absent"; {
	case absent && have != nil:
		return run("groupdel", module.Only(a.Bool("force"), "-f"))
	case !absent && have == nil:
		return run("groupadd", id, module.Only(a.Bool("system"), "-r"), option(a, "gid_min", "-K", "GID_MIN="),
			option(a, "gid_max", "-K", "GID_MAX="))
	case !absent && id != nil:
		return run("groupmod", id)
	}
	return nil
}
