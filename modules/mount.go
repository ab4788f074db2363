package modules

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
)

func (builtin) Mount() *Module {
	return &Module{
		Name:    "mount",
		Summary: "Keeps an entry in fstab, and mounts or unmounts it.",
		Args: []Arg{
			pathArg("path", "The mount point.").required().alias("name"),
			choice("state", "mounted and absent act on both fstab and the mount; present only on fstab, unmounted only on the mount.",
				"mounted", "present", "unmounted", "absent").noDefault().required(),
			pathArg("src", "What to mount."),
			word("fstype", "Its type."),
			word("opts", "Its options.").or("defaults"),
			word("dump", "fstab's fifth field.").or("0"),
			word("passno", "fstab's sixth field.").or("0"),
			pathArg("fstab", "The file.").or("/etc/fstab"),
		},
		Check: func(c *Call) error {
			if state := c.Args.String("state"); (state == "mounted" || state == "present") &&
				(!c.Args.Has("src") || !c.Args.Has("fstype")) {
				return errors.New("src and fstype are required")
			}
			return nil
		},
		Probes: func(c *Call) []Probe {
			return append(editProbes(c.Args.String("fstab")), mountsProbe(), Stat(c.Args.String("path")))
		},
		Plan: planMount,
	}
}

func mountsProbe() Probe { return Query("cat", "/proc/self/mounts") }

// isBlank leaves out Unicode's other spaces, which are part of a name in fstab.
func isBlank(r rune) bool { return r == ' ' || r == '\t' }

func planMount(ctx context.Context, c *Call) (plan Plan, err error) {
	a := c.Args
	state := c.Args.String("state")
	point := path.Clean(c.Args.String("path"))
	escape := strings.NewReplacer(`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`).Replace
	wanted := only(state == "mounted" || state == "present", escape(a.String("src")), escape(point),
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
		err = c.planEdit(ctx, &plan, a.String("fstab"), true, writing{}, func(text string) string {
			return setEntry(text, strings.Join(wanted, " "), isEntry, func(line string) bool {
				have := fieldsOf(line)
				otherSource = have[0] != wanted[0] || have[2] != wanted[2]
				otherOptions = have[3] != wanted[3]
				return slices.Equal(have, wanted)
			})
		})
	}
	mounts, errMounts := c.read(ctx, mountsProbe())
	resolved, errPoint := c.read(ctx, Query("readlink", "-f", "--", point))
	if err := errors.Join(err, errMounts, errPoint); err != nil {
		return plan, err
	}
	mounted := resolved != "" && strings.Contains(mounts, " "+escape(strings.TrimSuffix(resolved, "\n"))+" ")
	mount := argv("mount", "-t", a.String("fstype"), "-o", a.String("opts"), "--", a.String("src"), point)
	var commands []Command
	switch {
	case state == "present" || state != "mounted" && !mounted:
	case state != "mounted":
		commands = []Command{argv("umount", "--", point)}
	case !mounted:
		commands = []Command{mount}
		err = c.planDirectory(ctx, &plan, point, attributes{})
	case otherSource:
		commands = []Command{argv("umount", "--", point), mount}
	case otherOptions:
		commands = []Command{argv("mount", "-o", "remount,"+a.String("opts"), "--", point)}
	}
	return c.running(plan, commands), err
}
