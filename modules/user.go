package modules

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/value"
)

func (builtin) User() *Module {
	return &Module{
		Name:    "user",
		Summary: "Makes, changes or removes a local user.",
		Args: []Arg{
			word("name", "The user.").required().alias("user"),
			choice("state", "Whether it should exist.", "present", "absent"),
			number("uid", "Its id."),
			word("group", "Its primary group."),
			list("groups", "Its other groups."),
			flag("append", false, "Keep the other groups that it is in already."),
			line("comment", "Its description."),
			line("home", "Its home folder."),
			line("shell", "Its login shell."),
			line("password", "Its password, already hashed.").secret(),
			choice("update_password", "When to set the password.", "always", "on_create"),
			flag("system", false, "Give a new user a system id."),
			flag("create_home", true, "Make a new user's home folder."),
			flag("move_home", false, "Move the old home folder to the new one."),
			flag("remove", false, "With absent, remove its home folder too."),
		},
		Results: []string{"name", "uid", "group", "home", "shell"},
		Probes:  accountProbes,
		Plan:    planUser,
	}
}

func planUser(ctx context.Context, c *Call) (plan Plan, err error) {
	users, errUsers := c.accounts(ctx, passwdFile)
	groups, errGroups := c.accounts(ctx, groupFile)
	if err := errors.Join(errUsers, errGroups); err != nil {
		return plan, err
	}
	a, name := c.Args, c.Args.String("name")
	have := users.find(name)
	plan.setText("name", name)
	if a.String("state") == "absent" {
		var commands []Command
		if have != nil {
			commands = append(commands, argv(slices.Concat([]string{"userdel"}, only(a.Bool("remove"), "-r"), []string{name})...))
		}
		return c.managingAccounts(ctx, plan, commands)
	}
	commands, err := userCommands(ctx, c, have, groups)
	if err != nil {
		return plan, err
	}
	plan.setAccount(have)
	plan, err = c.managingAccounts(ctx, plan, commands)
	if plan.Act != nil {
		plan.Act = func(ctx context.Context, result *Result) error {
			if err := c.run(ctx, commands...); err != nil {
				return err
			}
			users, err := c.accounts(ctx, passwdFile)
			result.setAccount(users.find(name))
			return err
		}
	}
	return plan, err
}

func (r *Result) setAccount(row []string) {
	if row != nil {
		uid, _ := strconv.Atoi(row[2])
		gid, _ := strconv.Atoi(row[3])
		maps.Copy(r.Values, value.Fields(value.FromGo(map[string]any{"uid": uid, "group": gid, "home": row[5], "shell": row[6]})))
	}
}

func userCommands(ctx context.Context, c *Call, have []string, groups accounts) (commands []Command, err error) {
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
				only(field.arg == "home" && !isNew && a.Bool("move_home"), "-m"))
		}
	}
	if isNew {
		commands = append(commands, argv(slices.Concat([]string{"useradd"}, options, only(a.Bool("system"), "-r"),
			only(a.Bool("create_home"), "-m"), only(!a.Bool("create_home"), "-M"),
			only(!a.Has("group") && groups.find(name) != nil, "-g", name), []string{name})...))
	} else if len(options) > 0 {
		commands = append(commands, argv(slices.Concat([]string{"usermod"}, options, []string{name})...))
	}
	if a.Has("password") && (isNew || a.String("update_password") == "always") {
		hashes, err := c.accounts(ctx, shadowFile)
		if row := hashes.find(name); err != nil || row != nil && row[1] == a.String("password") {
			return commands, err
		}
		commands = append(commands, Command{Argv: []string{"chpasswd", "-e"}, Stdin: []byte(name + ":" + a.String("password") + "\n")})
	}
	return commands, nil
}

func groupOptions(a Args, have []string, groups accounts) (options []string, err error) {
	var wanted, current []string
	for _, key := range strings.FieldsFunc(strings.Join(append(a.Strings("groups"), a.String("group")), ","),
		func(r rune) bool { return r == ',' || r == ' ' }) {
		if groups.find(key) == nil {
			return nil, missingf("there is no group %s", key)
		}
		wanted = append(wanted, groups.find(key)[0])
	}
	if a.Has("group") {
		wanted = wanted[:len(wanted)-1]
		options = only(have == nil || have[3] != groups.find(a.String("group"))[2], "-g", a.String("group"))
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
	return append(options, only(a.Has("groups") && !slices.Equal(wanted, slices.Sorted(slices.Values(current))),
		"-G", strings.Join(wanted, ","))...), nil
}
