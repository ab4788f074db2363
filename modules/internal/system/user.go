package system

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func userModule() *module.Module {
	return &module.Module{
		Name:    "user",
		Summary: "Makes, changes or removes a user.",
		Args: slices.Concat([]module.Arg{
			module.Word("name", "The user.").AsRequired().WithAlias("user"),
			module.Choice("state", "Whether it should exist.", "present", "absent"),
			module.Number("uid", "Its id."),
			module.Flag("non_unique", false, "Allow an id that another user has."),
			module.Number("uid_min", "The lowest id for a new user."),
			module.Number("uid_max", "The highest id for a new user."),
			module.Word("group", "Its primary group.").OrEmpty(),
			module.CommaList("groups", "Its other groups."),
			module.Flag("append", false, "Keep the other groups that it is in already."),
			module.Line("comment", "Its description."),
			module.Line("home", "Its home folder."),
			module.Line("shell", "Its login shell."),
			module.Line("password", "Its password, already hashed.").AsSecret(),
			module.Choice("update_password", "When to set the password.", "always", "on_create"),
			module.OptionalFlag("password_lock", "Whether the password is locked."),
			module.Number("password_expire_min", "Days before the password may be changed."),
			module.Number("password_expire_max", "Days before it must be."),
			module.Number("password_expire_warn", "Days of warning."),
			module.Number("password_expire_account_disable", "Days from then until the account is disabled."),
			{Name: "expires", Type: schema.Number(), Doc: "When the account expires, in seconds since 1970; below 0, never."},
			module.Flag("system", false, "Give a new user a system id."),
			module.Flag("create_home", true, "Make its home folder if that is missing.").WithAlias("createhome"),
			module.Path("skeleton", "The folder that a new home folder is filled from."),
			module.Word("umask", "The umask for a new home folder."),
			module.Flag("move_home", false, "Move the old home folder to the new one."),
			module.Word("seuser", "A new user's SELinux user."),
			module.Flag("remove", false, "With absent, remove its home folder too."),
			module.Flag("force", false, "With absent, remove it even while it is logged in. With generate_ssh_key, replace the key."),
			module.Flag("local", false, "Make a local user even if a directory service has one of that name."),
		}, sshKeyArgs(), module.Unsupported("It is not for Linux.", "hidden", "login_class", "profile", "authorization", "role")),
		Results: []string{
			"name", "state", "uid", "group", "groups", "comment", "home", "shell", "ssh_key_file", "ssh_public_key", "ssh_fingerprint",
			"append", "create_home", "force", "move_home", "remove", "system", "password",
		},
		Probes: accountProbes,
		Plan:   planUser,
	}
}

// userState is what the host has. Its rows are nil for a user that is not there; shadow also if no argument needs it.
type userState struct {
	passwd, shadow account
	groups         accounts
}

func readUser(ctx context.Context, c *module.Call) (have userState, err error) {
	have.passwd, err = findAccount(ctx, c, passwdFile)
	if err != nil || c.Args.String("state") == "absent" {
		return have, err
	}
	have.groups, err = readGroups(ctx, c)
	if err != nil || have.passwd == nil || !needsShadow(c.Args) {
		return have, err
	}
	hashes, err := readAccounts(ctx, c, module.Read(shadowFile))
	have.shadow = hashes.with(nameColumn, c.Args.String("name"))
	return have, err
}

// readGroups returns the local groups, and those that the task names and only a directory service has.
func readGroups(ctx context.Context, c *module.Call) (accounts, error) {
	groups, err := readAccounts(ctx, c, module.Read(groupFile))
	if err != nil {
		return nil, err
	}
	for _, key := range append(wantedGroups(c.Args), module.Only(c.Args.Has("group"), c.Args.String("group"))...) {
		if groups.find(key) != nil {
			continue
		}
		elsewhere, err := readAccounts(ctx, c, host.AccountProbe("group", key))
		if err != nil {
			return nil, err
		}
		groups = append(groups, elsewhere...)
	}
	return groups, nil
}

func planUser(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	a, name := c.Args, c.Args.String("name")
	plan.SetText("name", name)
	plan.SetText("state", a.String("state"))
	have, err := readUser(ctx, c)
	if err != nil {
		return plan, err
	}
	echoArgs(a, &plan.Result, have.passwd != nil)
	commands, err := userCommands(a, have)
	if err != nil {
		return plan, err
	}
	err = needShadowTools(ctx, c, commands)
	if err != nil || a.String("state") == "absent" {
		return c.Running(plan, commands), err
	}
	if !looksHashed(a.String("password")) {
		plan.Warnings = []string{"The password of the user " + name + " does not look hashed. Use password_hash"}
	}
	var inHome []module.Command
	if have.passwd != nil {
		inHome, err = homeCommands(ctx, c, have.passwd)
		if err != nil {
			return plan, err
		}
		err = describeUser(ctx, c, &plan.Result, have.passwd)
	}
	if len(commands)+len(inHome) > 0 {
		plan.Changed = true
		plan.Act = func(ctx context.Context, result *module.Result) error { return changeUser(ctx, c, result, commands) }
	}
	return plan, err
}

// looksHashed also takes no password, a locked one, and the 13 characters of a DES hash.
func looksHashed(password string) bool {
	return password == "" || strings.ContainsAny(password[:1], "$!*") || len(password) == 13
}

// echoArgs repeats the arguments that Ansible's result does.
func echoArgs(a module.Args, result *module.Result, exists bool) {
	absent := a.String("state") == "absent"
	for _, name := range slices.Concat(module.Only(absent && exists, "force", "remove"),
		module.Only(!absent && exists, "append", "move_home"),
		module.Only(!absent && !exists, "system", "create_home")) {
		result.Set(name, a[name])
	}
	if a.Has("password") && !absent {
		result.SetText("password", "NOT_LOGGING_PASSWORD")
	}
}

// changeUser looks at the home folder only once the account is as it should be.
func changeUser(ctx context.Context, c *module.Call, result *module.Result, commands []module.Command) error {
	if err := c.RunAll(ctx, commands...); err != nil {
		return err
	}
	user, err := findAccount(ctx, c, passwdFile)
	if err != nil || user == nil {
		return cmp.Or(err, errors.New("the user is not in "+passwdFile+" afterwards"))
	}
	inHome, err := homeCommands(ctx, c, user)
	if err != nil {
		return err
	}
	if err := c.RunAll(ctx, inHome...); err != nil {
		return err
	}
	return describeUser(ctx, c, result, user)
}

func describeUser(ctx context.Context, c *module.Call, result *module.Result, user account) error {
	uid, _ := strconv.Atoi(user[idColumn])
	gid, _ := strconv.Atoi(user[gidColumn])
	result.SetAll(map[string]value.Value{
		"uid": value.Int(uid), "group": value.Int(gid), "comment": value.String(user[commentColumn]),
		"home": value.String(user[homeColumn]), "shell": value.String(user[shellColumn]),
	})
	if c.Args.Has("groups") {
		result.SetText("groups", strings.Join(c.Args.Strings("groups"), ","))
	}
	return describeSSHKey(ctx, c, result, user)
}
