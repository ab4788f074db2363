package system

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/runner/runner/internal/module"
)

// field ties an argument to the flag that sets it and the column that shows it.
type field struct {
	arg, flag string
	column    int
}

func ageingFields() []field {
	return []field{
		{"password_expire_min", "-m", minColumn}, {"password_expire_max", "-M", maxColumn}, {"password_expire_warn", "-W", warnColumn},
		{"password_expire_account_disable", "-I", inactiveColumn},
	}
}

func needsShadow(a module.Args) bool {
	return a.Has("password") && a.String("update_password") == "always" || a.Has("password_lock") || a.Has("expires") ||
		slices.ContainsFunc(ageingFields(), func(f field) bool { return a.Has(f.arg) })
}

// differing returns the flags for the fields that a row lacks. A nil row lacks all.
func differing(a module.Args, have account, fields []field) (flags []string) {
	for _, f := range fields {
		if want := a.String(f.arg); have == nil || have[f.column] != want && (have[f.column] != "" || want != "-1") {
			flags = append(flags, option(a, f.arg, f.flag, "")...)
		}
	}
	return flags
}

// userCommands returns what brings an account from have to the arguments.
func userCommands(a module.Args, have userState) (commands []module.Command, err error) {
	name, isNew := a.String("name"), have.passwd == nil
	run := func(program string, flags ...[]string) {
		commands = append(commands, module.Argv(slices.Concat([]string{program}, slices.Concat(flags...), []string{name})...))
	}
	if a.String("state") == "absent" {
		if !isNew {
			run("userdel", module.Only(a.Bool("force"), "-f"), module.Only(a.Bool("remove"), "-r"))
		}
		return commands, nil
	}
	flags, err := groupFlags(a, have)
	id := differing(a, have.passwd, []field{{"uid", "-u", idColumn}})
	home := differing(a, have.passwd, []field{{"home", "-d", homeColumn}})
	flags = slices.Concat(flags, id, module.Only(id != nil && a.Bool("non_unique"), "-o"), home,
		differing(a, have.passwd, []field{{"comment", "-c", commentColumn}, {"shell", "-s", shellColumn}}), expiryFlag(a, have.shadow))
	switch makesHome := a.Bool("create_home"); {
	case isNew && makesHome:
		if a.Has("home") { // Older versions of useradd make no parents.
			commands = append(commands, module.Argv("mkdir", "-p", "--", path.Dir(path.Clean(a.String("home")))))
		}
		run("useradd", flags, creationFlags(a, have), []string{"-m"}, option(a, "skeleton", "-k", ""), option(a, "umask", "-K", "UMASK="))
	case isNew:
		run("useradd", flags, creationFlags(a, have), []string{"-M"})
	case len(flags) > 0:
		run("usermod", flags, module.Only(home != nil && a.Bool("move_home"), "-m"))
	}
	commands = append(commands, passwordCommands(a, have)...)
	if ageing := differing(a, have.shadow, ageingFields()); ageing != nil {
		run("chage", ageing)
	}
	return commands, err
}

func creationFlags(a module.Args, have userState) []string {
	// useradd would fail to make a group of the user's name. As in Ansible, the user gets the system's default group.
	nameIsTaken := !a.Has("group") && have.groups.with(nameColumn, a.String("name")) != nil
	return slices.Concat(module.Only(a.Bool("system"), "-r"), option(a, "seuser", "-Z", ""),
		option(a, "uid_min", "-K", "UID_MIN="), option(a, "uid_max", "-K", "UID_MAX="), module.Only(nameIsTaken, "-N"))
}

func expiryFlag(a module.Args, shadow account) []string {
	const day = 24 * 60 * 60
	want, date := "", ""
	if seconds := int64(a["expires"].AsFloat()); seconds >= 0 {
		want, date = strconv.FormatInt(seconds/day, 10), time.Unix(seconds, 0).UTC().Format(time.DateOnly)
	}
	return module.Only(a.Has("expires") && (shadow == nil || strings.TrimPrefix(shadow[expiresColumn], "-1") != want), "-e", date)
}

// passwordCommands sends the hash on standard input, where no other user sees it. A password that is right but locked stays locked.
func passwordCommands(a module.Args, have userState) []module.Command {
	current := "!"
	if have.shadow != nil {
		current = have.shadow[hashColumn]
	}
	hash := a.String("password")
	differs := strings.TrimLeft(current, "!") != strings.TrimLeft(hash, "!")
	maySet := have.passwd == nil || a.String("update_password") == "always" && differs
	if !a.Has("password") || !maySet {
		return lockCommands(a, current)
	}
	if a.Bool("password_lock") {
		hash = "!" + strings.TrimLeft(hash, "!")
	}
	return []module.Command{{Argv: []string{"chpasswd", "-e"}, Stdin: []byte(a.String("name") + ":" + hash + "\n")}}
}

func lockCommands(a module.Args, currentHash string) []module.Command {
	isLocked := strings.HasPrefix(currentHash, "!")
	givesLockedHash := a.String("update_password") == "always" && strings.HasPrefix(a.String("password"), "!")
	wantsUnlocked := a.Has("password_lock") && !a.Bool("password_lock")
	switch {
	case !isLocked && (a.Bool("password_lock") || givesLockedHash):
		return []module.Command{module.Argv("usermod", "-L", a.String("name"))}
	case isLocked && wantsUnlocked && strings.Trim(currentHash, "!") != "": // usermod refuses to leave an empty password.
		return []module.Command{module.Argv("usermod", "-U", a.String("name"))}
	}
	return nil
}

func wantedGroups(a module.Args) []string {
	return strings.FieldsFunc(strings.Join(a.Strings("groups"), ","), func(r rune) bool { return r == ',' || r == ' ' })
}

func groupFlags(a module.Args, have userState) (flags []string, err error) {
	row := func(key string) account {
		found := have.groups.find(key)
		if found == nil {
			err = cmp.Or(err, module.Missingf("there is no group %s", key))
			return make(account, columns)
		}
		return found
	}
	if a.Has("group") {
		gid := row(a.String("group"))[idColumn]
		flags = module.Only(have.passwd == nil || have.passwd[gidColumn] != gid, "-g", a.String("group"))
	}
	var wanted, current []string
	for _, key := range wantedGroups(a) {
		wanted = append(wanted, row(key)[nameColumn])
	}
	for _, group := range have.groups {
		if slices.Contains(strings.Split(group[membersColumn], ","), a.String("name")) {
			current = append(current, group[nameColumn])
		}
	}
	if a.Bool("append") {
		wanted = append(wanted, current...)
	}
	wanted = slices.Compact(slices.Sorted(slices.Values(wanted)))
	if a.Has("groups") && !slices.Equal(wanted, slices.Sorted(slices.Values(current))) {
		flags = append(flags, "-G", strings.Join(wanted, ","))
	}
	return flags, err
}
