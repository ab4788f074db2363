package system

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func sysctlModule() *module.Module {
	return &module.Module{
		Name:    "sysctl",
		Aliases: []string{"ansible.posix.sysctl"},
		Summary: "Sets a kernel parameter, in a file and in the running kernel.",
		Args: []module.Arg{
			module.Word("name", "The parameter.").AsRequired().WithAlias("key"),
			module.Line("value", "Its value. true, yes and on stand for 1, and their opposites for 0.").WithAlias("val"),
			module.Choice("state", "With absent, only the line in the file goes.", "present", "absent"),
			module.Path("sysctl_file", "The file.").WithDefault("/etc/sysctl.conf"),
			module.Flag("reload", true, "Set it in the running kernel too. In YAML, a change loads the whole file, as in Ansible."),
			module.Flag("sysctl_set", false, "The same, even with reload off."),
			module.Flag("ignoreerrors", false, "Write the file even if the kernel has no such parameter."),
		},
		Check: func(c *module.Call) error {
			if c.Args.String("state") == "present" && !c.Args.Has("value") {
				return errors.New("value is required")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe {
			return append(fileplan.EditProbes(c.Args.String("sysctl_file")), parameterProbe(c.Args.String("name")))
		},
		Plan: planSysctl,
	}
}

// parameterProbe swaps dots and slashes as sysctl does, since the name of an interface may have a dot.
func parameterProbe(name string) module.Probe {
	if at := strings.IndexAny(name, "./"); at >= 0 && name[at] == '.' {
		name = strings.NewReplacer(".", "/", "/", ".").Replace(name)
	}
	return module.Query("cat", "/proc/sys/"+name)
}

func parameterValue(text string) string {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "y", "t":
		return "1"
	case "false", "no", "off", "n", "f":
		return "0"
	}
	return strings.TrimSpace(text)
}

func planSysctl(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	name, want, present := c.Args.String("name"), parameterValue(c.Args.String("value")), c.Args.String("state") == "present"
	isWanted := func(have string) bool { return slices.Equal(strings.Fields(have), strings.Fields(want)) }
	var commands []module.Command
	if present && (c.Args.Bool("reload") || c.Args.Bool("sysctl_set")) {
		found, err := c.Host.Look(ctx, parameterProbe(name))
		if err != nil || found.Status != 0 && !c.Args.Bool("ignoreerrors") {
			return plan, cmp.Or(err, module.Missingf("the kernel has no parameter %s. Is its module loaded?", name))
		} else if found.Status == 0 && !isWanted(string(found.Output)) {
			commands = append(commands, module.Argv("sysctl", "-w", name+"="+want))
		}
	}
	err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("sysctl_file"), true, fileplan.Writing{}, func(text string) (string, error) {
		return fileplan.SetEntry(text, strings.Join(module.Only(present, name, want), "="),
			func(line string) bool { key, _, _ := strings.Cut(line, "="); return strings.TrimSpace(key) == name },
			func(line string) bool { _, have, _ := strings.Cut(line, "="); return isWanted(have) }), nil
	})
	if c.Ansible && c.Args.Bool("reload") && (plan.Changed || commands != nil) {
		commands = append(commands, module.Argv(slices.Concat([]string{"sysctl"}, module.Only(c.Args.Bool("ignoreerrors"), "-e"),
			[]string{"-p", c.Args.String("sysctl_file")})...))
	}
	return c.Running(plan, commands), err
}
