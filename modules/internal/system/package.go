package system

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// packageManager is one back end. list prints a line for each package.
type packageManager struct {
	list                                          module.Probe
	refresh, install, upgrade, upgradeAll, remove []string
	// simulate, if set, is the flag that makes a command only print "Inst …" for each package that it would install.
	simulate string
}

func packageManagers() map[string]packageManager {
	apt := []string{
		"apt-get", "-y", "-q", "-o", "DPkg::Lock::Timeout=120", "-o", "Dpkg::Options::=--force-confdef",
		"-o", "Dpkg::Options::=--force-confold",
	}
	return map[string]packageManager{
		"apt": {
			list:    module.Query("dpkg-query", "-W", "-f", "${Package} ${Version} ${Architecture} ${db:Status-Status}\n"),
			refresh: []string{"apt-get", "-q", "update"}, simulate: "--simulate",
			install: slices.Concat(apt, []string{"install"}), upgrade: slices.Concat(apt, []string{"install"}),
			upgradeAll: slices.Concat(apt, []string{"upgrade", "--with-new-pkgs"}), remove: slices.Concat(apt, []string{"remove"}),
		},
		"dnf": {
			list:    module.Query("rpm", "-qa", "--qf", "%{NAME} %{VERSION}-%{RELEASE} %{ARCH}\n"),
			refresh: []string{"dnf", "-y", "makecache"}, upgradeAll: []string{"dnf", "-y", "upgrade"},
			install: []string{"dnf", "-y", "install"}, upgrade: []string{"dnf", "-y", "upgrade"}, remove: []string{"dnf", "-y", "remove"},
		},
		"apk": {
			list:    module.Query("apk", "info", "-v"),
			refresh: []string{"apk", "update"}, upgradeAll: []string{"apk", "upgrade"},
			install: []string{"apk", "add"}, upgrade: []string{"apk", "add", "--upgrade"}, remove: []string{"apk", "del"},
		},
	}
}

func packageModule() *module.Module {
	return &module.Module{
		Name:    "package",
		Summary: "Installs or removes packages with apt, dnf or apk.",
		Args: []module.Arg{
			module.CommaList("name", `The packages, or globs; name=version for apt and apk. "*" with latest upgrades all.`).
				WithCheck(func(v value.Value) (err error) {
					for _, name := range v.Items() {
						err = cmp.Or(err, module.CheckWord(strings.TrimSpace(name.AsString())))
					}
					return err
				}),
			module.Choice("state", "What they should be.", "present", "absent", "latest", "installed", "removed"),
			module.Flag("update_cache", false, "Refresh the package lists before installing. That alone is no change."),
			module.Choice("use", "The package manager.", "auto", "apt", "dnf", "apk", "yum", "dnf5"),
		},
		Probes: func(*module.Call) []module.Probe { return []module.Probe{host.ManagersProbe()} },
		Plan:   planPackages,
	}
}

// packageCommands also returns the names that are not as they should be.
func packageCommands(a module.Args, manager packageManager, have installed) (commands [][]string, due []string, err error) {
	state, names := packageState(a), strings.Fields(strings.Join(a.Strings("name"), " "))
	everything := slices.Contains(names, "*")
	if everything && (state != "latest" || len(names) > 1) {
		return nil, nil, errors.New(`the name "*" must stand alone, with state "latest"`)
	}
	due = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return have.has(name) != (state == "absent") })
	if a.Bool("update_cache") && state != "absent" && (len(due) > 0 || len(names) == 0 || state == "latest") {
		commands = append(commands, manager.refresh)
	}
	if len(due) > 0 && state == "absent" {
		commands = append(commands, slices.Concat(manager.remove, due))
	} else if len(due) > 0 {
		commands = append(commands, slices.Concat(manager.install, due))
	}
	if everything {
		commands = append(commands, manager.upgradeAll)
	} else if state == "latest" && len(names) > 0 {
		commands = append(commands, slices.Concat(manager.upgrade, names))
	}
	return commands, due, nil
}

func packageState(a module.Args) string {
	return strings.NewReplacer("installed", "present", "removed", "absent").Replace(a.String("state"))
}

func planPackages(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	found, err := managers(ctx, c)
	manager, ok := packageManagers()[strings.NewReplacer("auto", found.Packages(), "yum", "dnf", "dnf5", "dnf").Replace(c.Args.String("use"))]
	if err != nil || !ok {
		return plan, cmp.Or(err, errors.New("the host has none of apt, dnf and apk"))
	}
	before, errList := installedPackages(ctx, c, manager)
	commands, due, err := packageCommands(c.Args, manager, before)
	if err = cmp.Or(errList, err); err != nil || commands == nil {
		return plan, err
	}
	state, last := packageState(c.Args), commands[len(commands)-1]
	if plan.Changed = len(due) > 0; plan.Changed {
		plan.Msg = state + ": " + strings.Join(due, ", ")
	}
	if mayInstall := state != "absent" && !slices.Equal(last, manager.refresh); mayInstall && manager.simulate == "" {
		plan.Unpredictable = !plan.Changed
	} else if mayInstall {
		// A name may be one that an installed package provides, and latest depends on the lists, which a check does not refresh.
		if found, err := c.Host.Look(ctx, module.Query(append(slices.Clone(last), manager.simulate)...)); err == nil && found.Status == 0 {
			plan.Changed = strings.Contains(string(found.Output), "\nInst ")
		}
		plan.Unpredictable = !plan.Changed && state == "latest" && c.Args.Bool("update_cache")
	}
	plan.Act = func(ctx context.Context, result *module.Result) (err error) {
		for i := 0; i < len(commands) && err == nil; i++ {
			err = c.RunAll(ctx, module.Command{Argv: commands[i], Env: map[string]string{"DEBIAN_FRONTEND": "noninteractive"}})
		}
		after, errList := installedPackages(ctx, c, manager)
		result.Changed = !slices.Equal(before, after)
		return cmp.Or(err, errList)
	}
	return plan, nil
}
