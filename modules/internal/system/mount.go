package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func mountModule() *module.Module {
	return &module.Module{
		Name:    "mount",
		Aliases: []string{"ansible.posix.mount"},
		Summary: "Keeps an entry in fstab, and mounts or unmounts it. If mounting fails, fstab is put back.",
		Args: []module.Arg{
			module.Path("path", "The mount point.").AsRequired().WithAlias("name"),
			module.Choice("state", "mounted and absent act on both fstab and the mount; present and absent_from_fstab only on fstab; "+
				"ephemeral, remounted and unmounted only on the mount.",
				"mounted", "present", "unmounted", "absent", "absent_from_fstab", "remounted", "ephemeral").WithoutDefault().AsRequired(),
			module.Path("src", "What to mount."),
			module.Word("fstype", "Its type."),
			module.Line("opts", "Its options.").WithDefault("defaults"),
			module.Flag("opts_no_log", false, "Hide the options in all output."),
			module.Flag("boot", true, "With false, add the option noauto."),
			module.Word("dump", "fstab's fifth field.").WithDefault("0"),
			module.Word("passno", "fstab's sixth field.").WithDefault("0"),
			module.Path("fstab", "The file.").WithDefault("/etc/fstab"),
			module.Flag("backup", false, "Keep the old fstab beside it."),
		},
		Results: []string{"name", "src", "fstype", "opts", "dump", "passno", "fstab", "boot", "backup_file"},
		Check: func(c *module.Call) error {
			if c.Args.Bool("opts_no_log") {
				c.Env.Secrets().Add(c.Args.String("opts"))
			}
			needsSource := slices.Contains([]string{"mounted", "present", "ephemeral"}, c.Args.String("state"))
			if needsSource && (!c.Args.Has("src") || !c.Args.Has("fstype")) {
				return errors.New("src and fstype are required")
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe {
			point := c.Args.String("path")
			return append(fileplan.EditProbes(c.Args.String("fstab")), mountsProbe(), module.Stat(point), module.RealPath(path.Clean(point)))
		},
		Plan: planMount,
	}
}

func mountsProbe() module.Probe { return module.Query("cat", "/proc/self/mounts") }

// fstabEntry is a line of fstab or /proc/mounts, with its fields escaped.
type fstabEntry struct{ src, point, fstype, opts, dump, passno string }

func escapeField(text string) string {
	return strings.NewReplacer(`\`, `\134`, " ", `\040`, "\t", `\011`, "\n", `\012`).Replace(text)
}

// parseFstabEntry leaves out Unicode's other spaces, which are part of a name.
func parseFstabEntry(line string) fstabEntry {
	fields := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' })
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	f := append(fields, "0", "0", "0", "0", "0", "0")
	return fstabEntry{f[0], path.Clean(f[1]), f[2], f[3], f[4], f[5]}
}

func mountOptions(a module.Args) string {
	opts := cmp.Or(a.String("opts"), "defaults")
	if !a.Bool("boot") && !slices.Contains(strings.Split(opts, ","), "noauto") {
		opts += ",noauto"
	}
	return opts
}

func wantedEntry(a module.Args) fstabEntry {
	return fstabEntry{
		escapeField(a.String("src")), escapeField(path.Clean(a.String("path"))), a.String("fstype"), escapeField(mountOptions(a)),
		a.String("dump"), a.String("passno"),
	}
}

// editFstab also returns the entry that was there, if it is kept or replaced.
func editFstab(a module.Args, text string) (edited string, old *fstabEntry) {
	want, state := wantedEntry(a), a.String("state")
	fields := module.Only(state == "mounted" || state == "present", want.src, want.point, want.fstype, want.opts, want.dump, want.passno)
	edited = fileplan.SetEntry(text, strings.Join(fields, " "), func(line string) bool {
		have := parseFstabEntry(line) // Swap entries all share one mount point, so src tells them apart if it is given.
		return have.point == want.point && (have.fstype != "swap" || want.src == "" || have.src == want.src)
	}, func(line string) bool {
		old = new(parseFstabEntry(line))
		return *old == want
	})
	return edited, old
}

// mountCommands takes what fstab had and what is mounted now, each of which may be nil.
func mountCommands(a module.Args, old, mounted *fstabEntry) ([]module.Command, error) {
	want, state, point, opts := wantedEntry(a), a.String("state"), path.Clean(a.String("path")), mountOptions(a)
	mount := module.Argv("mount", "-t", want.fstype, "-o", opts, "--", a.String("src"), point)
	unmount, remount := module.Argv("umount", "--", point), module.Argv("mount", "-o", "remount,"+opts, "--", point)
	switch {
	case state == "present" || state == "absent_from_fstab" || mounted == nil && (state == "absent" || state == "unmounted"):
		return nil, nil
	case state == "absent" || state == "unmounted":
		return []module.Command{unmount}, nil
	case state == "remounted" && mounted == nil:
		return []module.Command{module.Argv("mount", "--", point)}, nil
	case state == "remounted" && opts == "defaults":
		return []module.Command{module.Argv("mount", "-o", "remount", "--", point)}, nil
	case mounted == nil:
		return []module.Command{mount}, nil
	case state == "ephemeral" && mounted.src != want.src && !strings.Contains(opts, "bind"):
		return nil, fmt.Errorf("%s is mounted from %s. Unmount it first", point, mounted.src)
	case old != nil && (old.src != want.src || old.fstype != want.fstype):
		return []module.Command{unmount, mount}, nil
	case state != "mounted" || old != nil && old.opts != want.opts || old == nil && opts != "defaults":
		return []module.Command{remount}, nil
	}
	return nil, nil
}

func mountedAt(ctx context.Context, c *module.Call, point string) (mounted *fstabEntry, err error) {
	table, errTable := c.ReadText(ctx, mountsProbe())
	resolved, err := c.ReadText(ctx, module.RealPath(point))
	for line := range strings.Lines(table) {
		if entry := parseFstabEntry(line); entry.point == escapeField(resolved) {
			mounted = &entry
		}
	}
	return mounted, cmp.Or(errTable, err)
}

func planMount(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	a, state, point := c.Args, c.Args.String("state"), path.Clean(c.Args.String("path"))
	for _, name := range []string{"src", "fstype", "dump", "passno", "fstab"} {
		plan.Set(name, a[name])
	}
	plan.SetText("name", a.String("path"))
	plan.SetText("opts", mountOptions(a))
	plan.SetText("boot", map[bool]string{true: "yes", false: "no"}[a.Bool("boot")])
	plan.SetText("backup_file", "")
	var old *fstabEntry
	var before string
	if state != "unmounted" && state != "remounted" && state != "ephemeral" {
		err = fileplan.PlanEdit(ctx, c, &plan, a.String("fstab"), true, fileplan.WritingOf(a), func(text string) (edited string, _ error) {
			before = text
			edited, old = editFstab(a, text)
			return edited, nil
		})
	}
	edits := slices.Clone(plan.Files)
	mounted, errMounts := mountedAt(ctx, c, point)
	commands, errCommands := mountCommands(a, old, mounted)
	if err = cmp.Or(err, errMounts, errCommands); err != nil || commands == nil {
		return plan, err
	}
	if at, _ := fileplan.Locate(ctx, c, point, true); !at.Exists && state != "remounted" { // A file can be a mount point too.
		err = fileplan.PlanDirectory(ctx, c, &plan, point, fileplan.Attributes{})
	}
	plan.Changed = true
	plan.Act = func(ctx context.Context, _ *module.Result) error {
		err := c.RunAll(ctx, commands...)
		if last := len(edits) - 1; err != nil && last >= 0 && !transport.IsUnreachable(err) {
			// An entry that cannot be mounted would stop the next boot.
			edits[last].Content, edits[last].SHA256, edits[last].Backup = []byte(before), fileplan.ContentOf([]byte(before)).SHA256, ""
			err = errors.Join(err, c.Host.Apply(ctx, edits[last]))
		} else if err == nil && state == "absent" {
			_, err = c.Host.Run(ctx, module.Argv("rmdir", "--", point)) // What was hidden below the mount stays.
		}
		return err
	}
	return plan, err
}
