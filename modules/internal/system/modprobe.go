package system

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func modprobeModule() *module.Module {
	loaded := module.Query("cat", "/proc/modules")
	return &module.Module{
		Name:    "modprobe",
		Aliases: []string{"community.general.modprobe"},
		Summary: "Loads or unloads a kernel module.",
		Args: []module.Arg{
			module.Word("name", "The module.").AsRequired(),
			module.Choice("state", "Whether it should be loaded.", "present", "absent"),
			module.Line("params", "Its parameters."),
			module.Choice("persistent", "Whether it is loaded at boot, by a file in /etc/modules-load.d.", "disabled", "present", "absent"),
		},
		Results: []string{"name", "state", "params"},
		Probes:  func(*module.Call) []module.Probe { return []module.Probe{loaded} },
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			name := c.Args.String("name")
			modules, err := c.ReadText(ctx, loaded)
			if err != nil {
				return plan, err
			}
			plan.SetAll(map[string]value.Value{"name": c.Args["name"], "state": c.Args["state"],
				"params": value.String(c.Args.String("params"))})
			var commands []module.Command
			if isLoaded := strings.Contains("\n"+modules, "\n"+strings.ReplaceAll(name, "-", "_")+" "); isLoaded &&
				c.Args.String("state") == "absent" {
				commands = append(commands, module.Argv("modprobe", "-r", name))
			} else if !isLoaded && c.Args.String("state") == "present" {
				// For a module that is built into the kernel, a dry run succeeds and has nothing to insert.
				found, err := c.Host.Look(ctx, module.Query("modprobe", "-n", "-v", name))
				if err != nil {
					return plan, err
				} else if found.Status != 0 || len(found.Output) > 0 {
					commands = append(commands, module.Argv(append([]string{"modprobe", name}, strings.Fields(c.Args.String("params"))...)...))
				}
			}
			if c.Args.String("persistent") != "disabled" {
				err = planModuleFiles(ctx, c, &plan, name, c.Args.String("persistent") == "present")
			}
			return c.Running(plan, commands), err
		},
	}
}

// planModuleFiles keeps the module's line at boot, and that of its options, each in the file that has it or else in one of its own.
func planModuleFiles(ctx context.Context, c *module.Call, plan *module.Plan, name string, present bool) error {
	keep := func(dir, start, entry string) error {
		sets := func(line string) bool {
			return strings.HasPrefix(strings.Join(strings.Fields(line), " ")+" ", start+" ")
		}
		files, err := filesWith(ctx, c, dir, sets)
		if len(files) == 0 {
			files = []string{dir + "/" + path.Base(name) + ".conf"}
		}
		for _, file := range files {
			err = cmp.Or(err, fileplan.PlanEdit(ctx, c, plan, file, true, fileplan.Writing{}, func(text string) (string, error) {
				return fileplan.SetEntry(text, entry, sets, func(line string) bool { return line == entry }), nil
			}))
		}
		return err
	}
	err := keep("/etc/modules-load.d", name, strings.Join(module.Only(present, name), ""))
	if err == nil && (c.Args.String("params") != "" || !present) {
		err = keep("/etc/modprobe.d", "options "+name, strings.Join(module.Only(present, "options", name, c.Args.String("params")), " "))
	}
	return err
}

// filesWith lists a folder's .conf files that have such a line.
func filesWith(ctx context.Context, c *module.Call, dir string, has func(line string) bool) (files []string, err error) {
	names, err := c.ReadText(ctx, module.List(dir))
	for name := range strings.SplitSeq(names, "\x00") {
		if strings.HasSuffix(name, ".conf") {
			text, errRead := c.ReadText(ctx, module.Read(dir+"/"+name))
			files, err = append(files, module.Only(slices.ContainsFunc(strings.Split(text, "\n"), has), dir+"/"+name)...), cmp.Or(err, errRead)
		}
	}
	return files, err
}
