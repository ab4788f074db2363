package modules

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

func (builtin) Sysctl() *Module {
	live := func(a Args) Probe {
		name := a.String("name")
		if at := strings.IndexAny(name, "./"); at >= 0 && name[at] == '.' {
			name = strings.NewReplacer(".", "/", "/", ".").Replace(name)
		}
		return Query("cat", "/proc/sys/"+name)
	}
	return &Module{
		Name:    "sysctl",
		Summary: "Sets a kernel parameter, in a file and in the running kernel.",
		Args: []Arg{
			word("name", "The parameter.").required().alias("key"),
			line("value", "Its value.").alias("val"),
			choice("state", "With absent, only the line in the file goes.", "present", "absent"),
			pathArg("sysctl_file", "The file.").or("/etc/sysctl.conf"),
			flag("reload", true, "Set it in the running kernel too."),
			flag("sysctl_set", false, "The same, even with reload off."),
		},
		Check: func(c *Call) error {
			if c.Args.String("state") == "present" && !c.Args.Has("value") {
				return errors.New("value is required")
			}
			return nil
		},
		Probes: func(c *Call) []Probe { return append(editProbes(c.Args.String("sysctl_file")), live(c.Args)) },
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			name := c.Args.String("name")
			present := c.Args.String("state") == "present"
			want := cmp.Or(map[string]string{"true": "1", "false": "0"}[c.Args.String("value")], c.Args.String("value"))
			isWanted := func(have string) bool { return slices.Equal(strings.Fields(have), strings.Fields(want)) }
			var commands []Command
			if present && (c.Args.Bool("reload") || c.Args.Bool("sysctl_set")) {
				found, err := c.Host.Look(ctx, live(c.Args))
				if err != nil || found.Status != 0 {
					return plan, cmp.Or(err, missingf("the kernel has no parameter %s. Is its module loaded?", name))
				} else if !isWanted(string(found.Output)) {
					commands = append(commands, argv("sysctl", "-w", name+"="+want))
				}
			}
			err = c.planEdit(ctx, &plan, c.Args.String("sysctl_file"), true, writing{}, func(text string) string {
				return setEntry(text, strings.Join(only(present, name, want), "="),
					func(line string) bool { key, _, _ := strings.Cut(line, "="); return strings.TrimSpace(key) == name },
					func(line string) bool { _, have, _ := strings.Cut(line, "="); return isWanted(have) })
			})
			return c.running(plan, commands), err
		},
	}
}
