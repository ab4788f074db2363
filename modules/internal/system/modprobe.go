package system

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func modprobeModule() *module.Module {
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
		Probes:  func(*module.Call) []module.Probe { return []module.Probe{loadedModulesProbe()} },
		Plan:    planModprobe,
	}
}

func loadedModulesProbe() module.Probe { return module.Query("cat", "/proc/modules") }

func planModprobe(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	for _, name := range []string{"name", "state", "params"} {
		plan.SetText(name, c.Args.String(name))
	}
	commands, err := modprobeCommands(ctx, c)
	if err == nil && c.Args.String("persistent") != "disabled" {
		err = planModuleFiles(ctx, c, &plan)
	}
	return c.Running(plan, commands), err
}

func modprobeCommands(ctx context.Context, c *module.Call) ([]module.Command, error) {
	name := c.Args.String("name")
	loaded, err := c.ReadText(ctx, loadedModulesProbe())
	isLoaded := strings.Contains("\n"+loaded, "\n"+strings.ReplaceAll(name, "-", "_")+" ")
	if err != nil || isLoaded == (c.Args.String("state") == "present") {
		return nil, err
	}
	if isLoaded {
		return []module.Command{module.Argv("modprobe", "-r", name)}, nil
	}
	found, err := c.Host.Look(ctx, module.Query("modprobe", "-n", "-v", name))
	if isBuiltIn := found.Status == 0 && len(found.Output) == 0; err != nil || isBuiltIn {
		return nil, err
	}
	return []module.Command{module.Argv(append([]string{"modprobe", name}, strings.Fields(c.Args.String("params"))...)...)}, nil
}

// planModuleFiles keeps the line that loads the module at boot, and that of its options.
func planModuleFiles(ctx context.Context, c *module.Call, plan *module.Plan) error {
	name, params := c.Args.String("name"), c.Args.String("params")
	err := planModuleLine(ctx, c, plan, "/etc/modules-load.d", name, name)
	if err != nil || params == "" && c.Args.String("persistent") == "present" {
		return err
	}
	return planModuleLine(ctx, c, plan, "/etc/modprobe.d", "options "+name, "options "+name+" "+params)
}

// planModuleLine edits the files that have a line with this start, or else one that is named after the module.
func planModuleLine(ctx context.Context, c *module.Call, plan *module.Plan, dir, start, entry string) error {
	isMeant := func(line string) bool {
		return strings.HasPrefix(strings.Join(strings.Fields(line), " ")+" ", start+" ")
	}
	files, err := filesWith(ctx, c, dir, isMeant)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		files = []string{dir + "/" + path.Base(c.Args.String("name")) + ".conf"}
	}
	edit := func(text string) (string, error) {
		if c.Args.String("persistent") == "absent" {
			return commentOut(text, isMeant), nil
		}
		return fileplan.SetEntry(text, entry, isMeant, func(line string) bool { return line == entry }), nil
	}
	for _, file := range files {
		if err := fileplan.PlanEdit(ctx, c, plan, file, true, fileplan.Writing{}, edit); err != nil {
			return err
		}
	}
	return nil
}

func commentOut(text string, isMeant func(line string) bool) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if isMeant(line) {
			out.WriteByte('#')
		}
		out.WriteString(line)
	}
	return out.String()
}

// filesWith lists a folder's .conf files that have such a line.
func filesWith(ctx context.Context, c *module.Call, dir string, has func(line string) bool) (files []string, err error) {
	names, err := c.ReadText(ctx, module.List(dir))
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(names, "\x00") {
		if !strings.HasSuffix(name, ".conf") {
			continue
		}
		text, err := c.ReadText(ctx, module.Read(dir+"/"+name))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(strings.Split(text, "\n"), has) {
			files = append(files, dir+"/"+name)
		}
	}
	return files, nil
}
