package modules

import (
	"context"
	"path"
	"strings"
)

func (builtin) Modprobe() *Module {
	loaded := Query("cat", "/proc/modules")
	return &Module{
		Name:    "modprobe",
		Summary: "Loads or unloads a kernel module.",
		Args: []Arg{
			word("name", "The module.").required(),
			choice("state", "Whether it should be loaded.", "present", "absent"),
			line("params", "Its parameters."),
			choice("persistent", "Whether it is loaded at boot, by a file in /etc/modules-load.d.", "disabled", "present", "absent"),
		},
		Probes: func(*Call) []Probe { return []Probe{loaded} },
		Plan: func(ctx context.Context, c *Call) (plan Plan, err error) {
			name := c.Args.String("name")
			modules, err := c.read(ctx, loaded)
			if err != nil {
				return plan, err
			}
			var commands []Command
			if isLoaded := strings.Contains("\n"+modules, "\n"+strings.ReplaceAll(name, "-", "_")+" "); isLoaded &&
				c.Args.String("state") == "absent" {
				commands = append(commands, argv("modprobe", "-r", name))
			} else if !isLoaded && c.Args.String("state") == "present" {
				// For a module that is built into the kernel, a dry run succeeds and has nothing to insert.
				found, err := c.Host.Look(ctx, Query("modprobe", "-n", "-v", name))
				if err != nil {
					return plan, err
				} else if found.Status != 0 || len(found.Output) > 0 {
					commands = append(commands, argv(append([]string{"modprobe", name}, strings.Fields(c.Args.String("params"))...)...))
				}
			}
			if c.Args.String("persistent") != "disabled" {
				err = planModuleFiles(ctx, c, &plan, name, c.Args.String("persistent") == "present")
			}
			return c.running(plan, commands), err
		},
	}
}

func planModuleFiles(ctx context.Context, c *Call, plan *Plan, name string, present bool) error {
	keep := func(dir, start, entry string) error {
		return c.planEdit(ctx, plan, dir+path.Base(name)+".conf", true, writing{}, func(text string) string {
			return setEntry(text, entry, func(line string) bool {
				return strings.HasPrefix(line+" ", start+" ")
			}, func(line string) bool { return line == entry })
		})
	}
	err := keep("/etc/modules-load.d/", name, strings.Join(only(present, name), ""))
	if err == nil && (c.Args.Has("params") || !present) {
		err = keep("/etc/modprobe.d/", "options "+name, strings.Join(only(present, "options", name, c.Args.String("params")), " "))
	}
	return err
}
