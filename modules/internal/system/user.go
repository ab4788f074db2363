package system

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func userModule() *module.Module {
	return &module.Module{
		Name:    "user",
		Summary: "Makes, changes or removes a local user.",
		Args: []module.Arg{
			module.Word("name", "The user.").AsRequired().WithAlias("user"),
			module.Choice("state", "Whether it should exist.", "present", "absent"),
			module.Number("uid", "Its id."),
			module.Word("group", "Its primary group."),
			module.TextList("groups", "Its other groups."),
			module.Flag("append", false, "Keep the other groups that it is in already."),
			module.Line("comment", "Its description."),
			module.Line("home", "Its home folder."),
			module.Line("shell", "Its login shell."),
			module.Line("password", "Its password, already hashed.").AsSecret(),
			module.Choice("update_password", "When to set the password.", "always", "on_create"),
			module.Flag("system", false, "Give a new user a system id."),
			module.Flag("create_home", true, "Make a new user's home folder."),
			module.Flag("move_home", false, "Move the old home folder to the new one."),
			module.Flag("remove", false, "With absent, remove its home folder too."),
		},
		Results: []string{"name", "uid", "group", "home", "shell"},
		Probes:  accountProbes,
		Plan:    planUser,
	}
}

func planUser(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	users, errUsers := readAccounts(ctx, c, passwdFile)
	groups, errGroups := readAccounts(ctx, c, groupFile)
	if err := errors.Join(errUsers, errGroups); err != nil {
		return plan, err
	}
	a, name := c.Args, c.Args.String("name")
	have := users.find(name)
	plan.SetText("name", name)
	if a.String("state") == "absent" {
		var commands []module.Command
		if have != nil {
			commands = append(commands, module.Argv(slices.Concat([]string{"userdel"}, module.Only(a.Bool("remove"), "-r"), []string{name})...))
		}
		return managingAccounts(ctx, c, plan, commands)
	}
	commands, err := userCommands(ctx, c, have, groups)
	if err != nil {
		return plan, err
	}
	setAccount(&plan.Result, have)
	plan, err = managingAccounts(ctx, c, plan, commands)
	if plan.Act != nil {
		plan.Act = func(ctx context.Context, result *module.Result) error {
			if err := c.RunAll(ctx, commands...); err != nil {
				return err
			}
			users, err := readAccounts(ctx, c, passwdFile)
			setAccount(result, users.find(name))
			return err
		}
	}
	return plan, err
}

func setAccount(r *module.Result, row []string) {
	if row != nil {
		uid, _ := strconv.Atoi(row[2])
		gid, _ := strconv.Atoi(row[3])
		maps.Copy(r.Values, value.FromGo(map[string]any{"uid": uid, "group": gid, "home": row[5], "shell": row[6]}).Fields())
	}
}

func userCommands(ctx context.Context, c *module.Call, have []string, groups accounts) (commands []module.Command, err error) {
	a := c.Args
	name := c.Args.String("name")
	isNew := have == nil
	options, err := groupOptions(a, have, groups)
	if err != nil {
		return nil, err
	}
	for _, field := range []struct {
		arg, option string
		column      int
	}{{"uid", "-u", 2}, {"comment", "-c", 4}, {"home", "-d", 5}, {"shell", "-s", 6}} {
		if a.Has(field.arg) && (isNew || have[field.column] != a.String(field.arg)) {
			options = slices.Concat(options, []string{field.option, a.String(field.arg)},
				module.Only(field.arg == "home" && !isNew && a.Bool("move_home"), "-m"))
		}
	}
	if isNew {
		commands = append(commands, module.Argv(slices.Concat([]string{"useradd"}, options, module.Only(a.Bool("system"), "-r"),
			module.Only(a.Bool("create_home"), "-m"), module.Only(!a.Bool("create_home"), "-M"),
			module.Only(!a.Has("group") && groups.find(name) != nil, "-g", name), []string{name})...))
	} else if len(options) > 0 {
		commands = append(commands, module.Argv(slices.Concat([]string{"usermod"}, options, []string{name})...))
	}
	if a.Has("password") && (isNew || a.String("update_password") == "always") {
		hashes, err := readAccounts(ctx, c, shadowFile)
		if row := hashes.find(name); err != nil || row != nil && row[1] == a.String("password") {
			return commands, err
		}
		commands = append(commands, module.Command{Argv: []string{"chpasswd", "-e"}, Stdin: []byte(name + ":" + a.String("password") + "\n")})
	}
	return commands, nil
}

func groupOptions(a module.Args, have []string, groups accounts) (options []string, err error) {
	var wanted, current []string
	for _, key := range strings.FieldsFunc(strings.Join(append(a.Strings("groups"), a.String("group")), ","),
		func(r rune) bool { return r == ',' || r == ' ' }) {
		if groups.find(key) == nil {
			return nil, module.Missingf("there is no group %s", key)
		}
		wanted = append(wanted, groups.find(key)[0])
	}
	if a.Has("group") {
		wanted = wanted[:len(wanted)-1]
		options = module.Only(have == nil || have[3] != groups.find(a.String("group"))[2], "-g", a.String("group"))
	}
	for _, row := range groups {
		if slices.Contains(strings.Split(row[3], ","), a.String("name")) {
			current = append(current, row[0])
		}
	}
	if a.Bool("append") {
		wanted = append(wanted, current...)
	}
	wanted = slices.Compact(slices.Sorted(slices.Values(wanted)))
	return append(options, module.Only(a.Has("groups") && !slices.Equal(wanted, slices.Sorted(slices.Values(current))),
		"-G", strings.Join(wanted, ","))...), nil
}
