package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// packageManager is one back end. list prints "name version" for each installed package.
type packageManager struct {
	list                              module.Probe
	refresh, install, upgrade, remove []string
	// simulate, if set, prints a line that starts with "Inst " for each package that would be installed.
	simulate []string
}

func packageManagers() map[string]packageManager {
	apt := []string{
		"apt-get", "-y", "-q", "-o", "DPkg::Lock::Timeout=120", "-o", "Dpkg::Options::=--force-confdef",
		"-o", "Dpkg::Options::=--force-confold",
	}
	return map[string]packageManager{
		"apt": {
			list:    module.Query("dpkg-query", "-W", "-f", "${Package} ${Version} ${db:Status-Status}\n"),
			refresh: []string{"apt-get", "-q", "update"}, simulate: []string{"apt-get", "-s", "install"},
			install: slices.Concat(apt, []string{"install"}), upgrade: slices.Concat(apt, []string{"install"}),
			remove: slices.Concat(apt, []string{"remove"}),
		},
		"dnf": {
			list:    module.Query("rpm", "-qa", "--qf", "%{NAME} %{VERSION}-%{RELEASE}\n"),
			refresh: []string{"dnf", "-y", "makecache"},
			install: []string{"dnf", "-y", "install"}, upgrade: []string{"dnf", "-y", "upgrade"}, remove: []string{"dnf", "-y", "remove"},
		},
		"apk": {
			list:    module.Query("apk", "info", "-v"),
			refresh: []string{"apk", "update"},
			install: []string{"apk", "add"}, upgrade: []string{"apk", "add", "--upgrade"}, remove: []string{"apk", "del"},
		},
	}
}

func packageModule() *module.Module {
	return &module.Module{
		Name:    "package",
		Summary: "Installs or removes packages with apt, dnf or apk.",
		Args: []module.Arg{
			module.TextList("name", "The packages; name=version for apt and apk.").WithCheck(func(v value.Value) (err error) {
				for _, name := range v.Items() {
					err = cmp.Or(err, module.CheckWord(name.AsString()))
				}
				return err
			}),
			module.Choice("state", "What they should be.", "present", "absent", "latest"),
			module.Flag("update_cache", false, "Refresh the package lists before installing. That alone is no change."),
			module.Choice("use", "The package manager.", "auto", "apt", "dnf", "apk"),
		},
		Probes: func(*module.Call) []module.Probe { return []module.Probe{host.ManagersProbe()} },
		Plan:   planPackages,
	}
}

var apkPackage = regexp.MustCompile(`^(\S+)-(\d[^-\s]*-r\d+)$`)

func installedPackages(ctx context.Context, c *module.Call, manager packageManager) (map[string]string, error) {
	found, err := c.Host.Look(ctx, manager.list)
	if err == nil && found.Status != 0 {
		err = fmt.Errorf("cannot list the packages: %s", found.Errors)
	}
	versions := map[string]string{}
	for line := range strings.Lines(string(found.Output)) {
		fields := strings.Fields(apkPackage.ReplaceAllString(strings.TrimSpace(line), "$1 $2"))
		if len(fields) == 2 || len(fields) == 3 && fields[2] == "installed" {
			versions[fields[0]] = fields[1]
		}
	}
	return versions, err
}

func isInstalled(versions map[string]string, spec string) bool {
	name, want, pinned := strings.Cut(spec, "=")
	have, ok := versions[name]
	matches, _ := path.Match(want, have)
	return ok && (!pinned || matches)
}

func planPackages(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	managers, err := managers(ctx, c)
	manager, ok := packageManagers()[strings.Replace(c.Args.String("use"), "auto", managers.Packages(), 1)]
	if err != nil || !ok {
		return plan, cmp.Or(err, errors.New("the host has none of apt, dnf and apk"))
	}
	before, err := installedPackages(ctx, c, manager)
	if err != nil {
		return plan, err
	}
	state, names := c.Args.String("state"), c.Args.Strings("name")
	due := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return isInstalled(before, name) != (state == "absent") })
	var commands [][]string
	if c.Args.Bool("update_cache") && state != "absent" && (len(due) > 0 || len(names) == 0 || state == "latest") {
		commands = append(commands, manager.refresh)
	}
	plan.Changed = len(due) > 0
	if plan.Changed {
		plan.Msg = state + ": " + strings.Join(due, ", ")
		command := manager.install
		if state == "absent" {
			command = manager.remove
		}
		commands = append(commands, slices.Concat(command, due))
	}
	if state == "latest" && len(names) > 0 {
		commands = append(commands, slices.Concat(manager.upgrade, names))
		due = names
		plan.Unpredictable = manager.simulate == nil && !plan.Changed
	}
	// A name may be one that an installed package provides, and latest depends on the lists.
	if state != "absent" && len(due) > 0 && manager.simulate != nil {
		if found, err := c.Host.Look(ctx, module.Query(slices.Concat(manager.simulate, due)...)); err == nil && found.Status == 0 {
			plan.Changed = strings.Contains(string(found.Output), "\nInst ")
		}
	}
	if len(commands) > 0 {
		plan.Act = func(ctx context.Context, result *module.Result) (err error) {
			for i := 0; i < len(commands) && err == nil; i++ {
				err = c.RunAll(ctx, module.Command{Argv: commands[i], Env: map[string]string{"DEBIAN_FRONTEND": "noninteractive"}})
			}
			after, listErr := installedPackages(ctx, c, manager)
			result.Changed = !maps.Equal(before, after)
			return cmp.Or(err, listErr)
		}
	}
	return plan, nil
}
