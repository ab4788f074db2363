package system

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

func sysctlModule() *module.Module {
	live := func(a module.Args) module.Probe {
		name := a.String("name")
		if at := strings.IndexAny(name, "./"); at >= 0 && name[at] == '.' {
			name = strings.NewReplacer(".", "/", "/", ".").Replace(name)
		}
		return module.Query("cat", "/proc/sys/"+name)
	}
	return &module.Module{
		Name:    "sysctl",
		Summary: "Sets a kernel parameter, in a file and in the running kernel.",
		Args: []module.Arg{
			module.Word("name", "The parameter.").AsRequired().WithAlias("key"),
			module.Line("value", "Its value.").WithAlias("val"),
			module.Choice("state", "With absent, only the line in the file goes.", "present", "absent"),
			module.Path("sysctl_file", "The file.").WithDefault("/etc/sysctl.conf"),
			module.Flag("reload", true, "Set it in the running kernel too."),
			module.Flag("sysctl_set", false, "The same, even with reload off."),
		},
		Check: func(c *module.Call) error {
			if c.Args.String("state") == "present" && !c.Args.Has("value") {
				return errors.New("value is required")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe {
			return append(fileplan.EditProbes(c.Args.String("sysctl_file")), live(c.Args))
		},
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			name := c.Args.String("name")
			present := c.Args.String("state") == "present"
			want := cmp.Or(map[string]string{"true": "1", "false": "0"}[c.Args.String("value")], c.Args.String("value"))
			isWanted := func(have string) bool { return slices.Equal(strings.Fields(have), strings.Fields(want)) }
			var commands []module.Command
			if present && (c.Args.Bool("reload") || c.Args.Bool("sysctl_set")) {
				found, err := c.Host.Look(ctx, live(c.Args))
				if err != nil || found.Status != 0 {
					return plan, cmp.Or(err, module.Missingf("the kernel has no parameter %s. Is its module loaded?", name))
				} else if !isWanted(string(found.Output)) {
					commands = append(commands, module.Argv("sysctl", "-w", name+"="+want))
				}
			}
			err = fileplan.PlanEdit(ctx, c, &plan, c.Args.String("sysctl_file"), true, fileplan.Writing{}, func(text string) string {
				return fileplan.SetEntry(text, strings.Join(module.Only(present, name, want), "="),
					func(line string) bool { key, _, _ := strings.Cut(line, "="); return strings.TrimSpace(key) == name },
					func(line string) bool { _, have, _ := strings.Cut(line, "="); return isWanted(have) })
			})
			return c.Running(plan, commands), err
		},
	}
}
