package system

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
)

func mountModule() *module.Module {
	return &module.Module{
		Name:    "mount",
		Summary: "Keeps an entry in fstab, and mounts or unmounts it.",
		Args: []module.Arg{
			module.Path("path", "The mount point.").AsRequired().WithAlias("name"),
			module.Choice("state", "mounted and absent act on both fstab and the mount; present only on fstab, unmounted only on the mount.",
				"mounted", "present", "unmounted", "absent").WithoutDefault().AsRequired(),
			module.Path("src", "What to mount."),
			module.Word("fstype", "Its type."),
			module.Word("opts", "Its options.").WithDefault("defaults"),
			module.Word("dump", "fstab's fifth field.").WithDefault("0"),
			module.Word("passno", "fstab's sixth field.").WithDefault("0"),
			module.Path("fstab", "The file.").WithDefault("/etc/fstab"),
		},
		Check: func(c *module.Call) error {
			if state := c.Args.String("state"); (state == "mounted" || state == "present") &&
				(!c.Args.Has("src") || !c.Args.Has("fstype")) {
				return errors.New("src and fstype are required")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe {
			return append(fileplan.EditProbes(c.Args.String("fstab")), mountsProbe(), module.Stat(c.Args.String("path")))
		},
		Plan: planMount,
	}
}

func mountsProbe() module.Probe { return module.Query("cat", "/proc/self/mounts") }

// isBlank leaves out Unicode's other spaces, which are part of a name in fstab.
func isBlank(r rune) bool { return r == ' ' || r == '\t' }

func planMount(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	a := c.Args
	state := c.Args.String("state")
	point := path.Clean(c.Args.String("path"))
	escape := strings.NewReplacer(`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`).Replace
	wanted := module.Only(state == "mounted" || state == "present", escape(a.String("src")), escape(point),
		a.String("fstype"), a.String("opts"), a.String("dump"), a.String("passno"))
	fieldsOf := func(line string) []string {
		return append(strings.FieldsFunc(line, isBlank), "0", "0", "0", "0", "0")[:6]
	}
	// Swap entries all share the mount point "none".
	isEntry := func(line string) bool {
		return path.Clean(fieldsOf(line)[1]) == escape(point) && (point != "none" || fieldsOf(line)[0] == escape(a.String("src")))
	}
	otherSource, otherOptions := false, false
	if state != "unmounted" {
		err = fileplan.PlanEdit(ctx, c, &plan, a.String("fstab"), true, fileplan.Writing{}, func(text string) string {
			return fileplan.SetEntry(text, strings.Join(wanted, " "), isEntry, func(line string) bool {
				have := fieldsOf(line)
				otherSource = have[0] != wanted[0] || have[2] != wanted[2]
				otherOptions = have[3] != wanted[3]
				return slices.Equal(have, wanted)
			})
		})
	}
	mounts, errMounts := c.ReadText(ctx, mountsProbe())
	resolved, errPoint := c.ReadText(ctx, module.Query("readlink", "-f", "--", point))
	if err := errors.Join(err, errMounts, errPoint); err != nil {
		return plan, err
	}
	mounted := resolved != "" && strings.Contains(mounts, " "+escape(strings.TrimSuffix(resolved, "\n"))+" ")
	mount := module.Argv("mount", "-t", a.String("fstype"), "-o", a.String("opts"), "--", a.String("src"), point)
	var commands []module.Command
	switch {
	case state == "present" || state != "mounted" && !mounted:
	case state != "mounted":
		commands = []module.Command{module.Argv("umount", "--", point)}
	case !mounted:
		commands = []module.Command{mount}
		err = fileplan.PlanDirectory(ctx, c, &plan, point, fileplan.Attributes{})
	case otherSource:
		commands = []module.Command{module.Argv("umount", "--", point), mount}
	case otherOptions:
		commands = []module.Command{module.Argv("mount", "-o", "remount,"+a.String("opts"), "--", point)}
	}
	return c.Running(plan, commands), err
}
