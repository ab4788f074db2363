package system

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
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
			module.Flag("reload", true, "Set it in the running kernel too."),
			module.Flag("whole_file", false, "With reload, have a change load the file's other parameters too. In YAML it is on by default.").
				WithAnsibleDefault(value.Bool(true)),
			module.Flag("sysctl_set", false, "Set it in the running kernel, even with reload off."),
			module.Flag("ignoreerrors", false, "Write the file even if the kernel has no such parameter."),
		},
		Check: func(c *module.Call) error {
			if c.Args.String("state") == "present" && parameterValue(c.Args.String("value")) == "" {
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

func parameterProbe(name string) module.Probe { return module.Query("cat", parameterFile(name)) }

// parameterFile swaps dots and slashes as sysctl does, since the name of an interface may have a dot.
func parameterFile(name string) string {
	if at := strings.IndexAny(name, "./"); at >= 0 && name[at] == '.' {
		name = strings.NewReplacer(".", "/", "/", ".").Replace(name)
	}
	return "/proc/sys/" + name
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
	a, file := c.Args, c.Args.String("sysctl_file")
	differs, err := kernelDiffers(ctx, c)
	if err != nil {
		return plan, err
	}
	err = fileplan.PlanEdit(ctx, c, &plan, file, true, fileplan.Writing{}, func(text string) (string, error) {
		return editParameters(a, text), nil
	})
	if needsKernel := differs || plan.Changed && loadsWholeFile(a); err != nil || !needsKernel {
		return plan, err
	}
	old, err := fileplan.TakeSnapshot(ctx, c, file)
	plan.Changed = true
	plan.Act = func(ctx context.Context, _ *module.Result) error {
		if differs && setsOneParameter(a) {
			if err := setParameter(ctx, c, old, plan.Files); err != nil {
				return err
			}
		}
		if loadsWholeFile(a) {
			return runSysctl(ctx, c, "-p", file)
		}
		return nil
	}
	return plan, err
}

func loadsWholeFile(a module.Args) bool { return a.Bool("reload") && a.Bool("whole_file") }

func setsOneParameter(a module.Args) bool {
	return a.Bool("sysctl_set") || a.Bool("reload") && !a.Bool("whole_file")
}

func isWantedValue(a module.Args, have string) bool {
	return slices.Equal(strings.Fields(have), strings.Fields(parameterValue(a.String("value"))))
}

func parameterLine(a module.Args) string {
	return a.String("name") + "=" + parameterValue(a.String("value"))
}

func editParameters(a module.Args, text string) string {
	isMeant := func(line string) bool {
		key, _, _ := strings.Cut(line, "=")
		return strings.TrimSpace(key) == a.String("name")
	}
	if a.String("state") == "absent" {
		return fileplan.SetEntry(text, "", isMeant, nil)
	}
	return fileplan.SetEntry(text, parameterLine(a), isMeant, func(line string) bool {
		_, have, _ := strings.Cut(line, "=")
		return isWantedValue(a, have)
	})
}

// kernelDiffers is always true for a glob, and for a parameter that can only be written, such as net.ipv4.route.flush.
func kernelDiffers(ctx context.Context, c *module.Call) (bool, error) {
	if c.Args.String("state") == "absent" || !c.Args.Bool("reload") && !c.Args.Bool("sysctl_set") {
		return false, nil
	}
	name := c.Args.String("name")
	found, err := c.Host.Look(ctx, parameterProbe(name))
	if err != nil || found.Status == 0 {
		return !isWantedValue(c.Args, string(found.Output)), err
	}
	at, err := fileplan.Locate(ctx, c, parameterFile(name), false)
	switch {
	case err != nil || at.Exists || strings.ContainsAny(name, "*?["):
		return true, err
	case c.Args.Bool("ignoreerrors"):
		return false, nil
	case setsOneParameter(c.Args):
		return false, module.Missingf("the kernel has no parameter %s. Is its module loaded?", name)
	}
	return true, nil // Loading the file will fail, and leave the line for the next boot, as in Ansible.
}

// setParameter puts the file back if the kernel refuses the value.
func setParameter(ctx context.Context, c *module.Call, old fileplan.Snapshot, made []module.FileChange) error {
	err := runSysctl(ctx, c, "-w", parameterLine(c.Args))
	if err == nil || transport.IsUnreachable(err) {
		return err
	}
	return errors.Join(err, old.Restore(ctx, c, made))
}

// refusedValue is what some versions of sysctl print while they exit with 0.
var refusedValue = regexp.MustCompile(`(?m)^sysctl: setting key ".*": (Invalid argument|Read-only file system)$`)

func runSysctl(ctx context.Context, c *module.Call, words ...string) error {
	argv := slices.Concat([]string{"sysctl"}, module.Only(c.Args.Bool("ignoreerrors"), "-e"), words)
	out, err := c.Host.Run(ctx, module.Command{Argv: argv, Env: map[string]string{"LC_ALL": "C"}})
	if err == nil && (out.Status != 0 || refusedValue.Match(out.Stderr)) {
		return fmt.Errorf("sysctl failed: %s", c.LastWords(out))
	}
	return err
}
