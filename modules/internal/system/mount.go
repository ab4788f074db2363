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

const systemFstab = "/etc/fstab"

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
			module.Path("fstab", "The file.").WithDefault(systemFstab),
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

func wantedEntry(a module.Args) fstabEntry {
	want := fstabEntry{
		src: a.String("src"), point: path.Clean(a.String("path")), fstype: a.String("fstype"), opts: cmp.Or(a.String("opts"), "defaults"),
		dump: a.String("dump"), passno: a.String("passno"),
	}
	if !a.Bool("boot") && !want.hasOption("noauto") {
		want.opts += ",noauto"
	}
	return want
}

// mountTask is one task of the module mount.
type mountTask struct {
	*module.Call
	plan  module.Plan
	state string
	want  fstabEntry
	// mounted is what is at the mount point now, or nil.
	mounted *fstabEntry
	point   fileplan.Target
	// oldFstab is nil unless the task changes fstab.
	oldFstab *fileplan.Snapshot
	// newFolders are those that the task makes for the mount point, innermost first.
	newFolders []string
}

func planMount(ctx context.Context, c *module.Call) (module.Plan, error) {
	m := &mountTask{Call: c, state: c.Args.String("state"), want: wantedEntry(c.Args)}
	m.describe()
	if err := m.planFstab(ctx); err != nil || m.state == "present" || m.state == "absent_from_fstab" {
		return m.plan, err
	}
	if err := m.lookAtPoint(ctx); err != nil {
		return m.plan, err
	}
	var err error
	switch m.state {
	case "mounted", "ephemeral":
		err = m.planMounted(ctx)
	case "remounted":
		err = m.planRemounted()
	case "unmounted":
		if m.mounted != nil {
			m.acting(m.unmount)
		}
	case "absent":
		// As in Ansible, a mount that fstab does not know is left alone.
		if m.oldFstab != nil {
			m.planAbsent()
		}
	}
	return m.plan, err
}

func (m *mountTask) describe() {
	for _, name := range []string{"src", "fstype", "dump", "passno", "fstab"} {
		m.plan.Set(name, m.Args[name])
	}
	m.plan.SetText("name", m.Args.String("path"))
	m.plan.SetText("opts", m.want.opts)
	m.plan.SetText("boot", yesOrNo(m.Args.Bool("boot")))
	m.plan.SetText("backup_file", "")
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}

func (m *mountTask) planFstab(ctx context.Context) error {
	if slices.Contains([]string{"unmounted", "remounted", "ephemeral"}, m.state) {
		return nil
	}
	file := m.Args.String("fstab")
	err := fileplan.PlanEdit(ctx, m.Call, &m.plan, file, true, fileplan.WritingOf(m.Args), func(text string) (string, error) {
		return editFstab(text, m.want, m.state == "mounted" || m.state == "present"), nil
	})
	if err != nil || !m.plan.Changed {
		return err
	}
	old, err := fileplan.TakeSnapshot(ctx, m.Call, file)
	m.oldFstab = &old
	return err
}

func (m *mountTask) lookAtPoint(ctx context.Context) error {
	table, err := m.ReadText(ctx, mountsProbe())
	if err != nil {
		return err
	}
	resolved, err := m.ReadText(ctx, module.RealPath(m.want.point))
	if err != nil {
		return err
	}
	for line := range strings.Lines(table) {
		if entry := parseFstabEntry(line); entry.point == resolved {
			m.mounted = &entry
		}
	}
	m.point, err = fileplan.Locate(ctx, m.Call, m.want.point, true)
	return err
}

func (m *mountTask) planMounted(ctx context.Context) error {
	if m.mounted == nil {
		m.acting(m.mount)
		return m.planPoint(ctx)
	}
	isSameSource := m.mounted.src == m.want.src
	isBind := m.want.isBind()
	if isBind {
		src, err := fileplan.Locate(ctx, m.Call, m.want.src, true)
		if err != nil {
			return err
		}
		isSameSource = src.IsSameFile(m.point)
	}
	switch {
	case m.state == "ephemeral" && !isSameSource:
		return fmt.Errorf("%s is mounted from %s. Unmount it first", m.want.point, m.mounted.src)
	case m.state == "mounted" && m.oldFstab == nil:
		return nil
	case isBind && !isSameSource:
		m.acting(m.rebind)
		return nil
	}
	if !isSameSource && path.IsAbs(m.want.src) {
		m.plan.Warnings = []string{fmt.Sprintf("%s is mounted from %s. If %s is another device, unmount it for that to take effect",
			m.want.point, m.mounted.src, m.want.src)}
	}
	m.acting(m.remount)
	return nil
}

// planPoint makes a folder if nothing is there. A file can be a mount point too.
func (m *mountTask) planPoint(ctx context.Context) error {
	if m.point.Exists {
		return nil
	}
	for folder := m.point.Path; folder != path.Dir(folder); folder = path.Dir(folder) {
		isThere, err := exists(ctx, m.Call, folder)
		if err != nil {
			return err
		}
		if isThere {
			break
		}
		m.newFolders = append(m.newFolders, folder)
	}
	return fileplan.PlanDirectory(ctx, m.Call, &m.plan, m.want.point, fileplan.Attributes{})
}

func (m *mountTask) planRemounted() error {
	if m.mounted == nil {
		return module.Missingf("%s is not mounted, so it cannot be remounted", m.want.point)
	}
	m.acting(m.remount)
	return nil
}

func (m *mountTask) planAbsent() {
	if m.mounted == nil && !m.point.IsDir() {
		return
	}
	m.plan.Act = func(ctx context.Context, _ *module.Result) error {
		if m.mounted != nil {
			if err := m.unmount(ctx); err != nil {
				return m.undo(ctx, err)
			}
		}
		return m.RunAll(ctx, module.Argv("rmdir", "--", m.want.point))
	}
}

// acting makes the plan changed, with an action whose failure is undone.
func (m *mountTask) acting(act func(context.Context) error) {
	m.plan.Changed = true
	m.plan.Act = func(ctx context.Context, _ *module.Result) error {
		if err := act(ctx); err != nil {
			return m.undo(ctx, err)
		}
		return nil
	}
}

// undo puts fstab back, since an entry that cannot be mounted would stop the next boot.
func (m *mountTask) undo(ctx context.Context, cause error) error {
	if transport.IsUnreachable(cause) {
		return cause
	}
	errs := []error{cause}
	if m.oldFstab != nil {
		errs = append(errs, m.oldFstab.Restore(ctx, m.Call, m.plan.Files))
	}
	for _, folder := range m.newFolders {
		errs = append(errs, m.RunAll(ctx, module.Argv("rmdir", "--", folder)))
	}
	return errors.Join(errs...)
}

// byFstab is the command mount with whatever it is not told taken from fstab.
func (m *mountTask) byFstab(flags ...string) module.Command {
	file := m.Args.String("fstab")
	otherFile := module.Only(file != systemFstab && m.state != "ephemeral", "-T", file)
	return module.Argv(slices.Concat([]string{"mount"}, otherFile, flags, []string{"--", m.want.point})...)
}

func (m *mountTask) mount(ctx context.Context) error {
	if m.state == "remounted" {
		return m.RunAll(ctx, m.byFstab())
	}
	return m.RunAll(ctx, module.Argv("mount", "-t", m.want.fstype, "-o", m.want.opts, "--", m.want.src, m.want.point))
}

func (m *mountTask) unmount(ctx context.Context) error {
	return m.RunAll(ctx, module.Argv("umount", "--", m.want.point))
}

// rebind unmounts an old bind mount, as a mount on top of it would hide its source too. Any other mount keeps its files below.
func (m *mountTask) rebind(ctx context.Context) error {
	for line := range strings.Lines(m.oldFstab.Text) {
		if old := parseFstabEntry(line); old.point == m.want.point && old.isBind() {
			if err := m.unmount(ctx); err != nil {
				return err
			}
			break
		}
	}
	return m.mount(ctx)
}

// remount falls back on unmounting and mounting, as Ansible does, but not where that would lose the files.
func (m *mountTask) remount(ctx context.Context) error {
	err := m.RunAll(ctx, m.byFstab("-o", strings.TrimSuffix("remount,"+m.want.opts, ",defaults")))
	isInMemory := m.mounted.fstype == "tmpfs" || m.mounted.fstype == "ramfs"
	wouldLoseOptions := m.state == "remounted" && m.want.opts != "defaults"
	if err == nil || transport.IsUnreachable(err) || isInMemory || wouldLoseOptions {
		return err
	}
	if errUnmount := m.unmount(ctx); errUnmount != nil {
		return errors.Join(err, errUnmount)
	}
	return m.mount(ctx)
}
