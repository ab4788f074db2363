package fileplan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// Attributes is the wanted mode, owner and times of a path. Empty fields are left as they are.
type Attributes struct {
	Mode, Owner, Group string
	MTime, ATime       transport.Timestamp
}

// or fills the empty fields from fallback.
func (a Attributes) or(fallback Attributes) Attributes {
	return Attributes{
		cmp.Or(a.Mode, fallback.Mode), cmp.Or(a.Owner, fallback.Owner), cmp.Or(a.Group, fallback.Group),
		cmp.Or(a.MTime, fallback.MTime), cmp.Or(a.ATime, fallback.ATime),
	}
}

// AttributeArgs declares what all of Ansible's modules that write files take.
func AttributeArgs() []module.Arg {
	return slices.Concat([]module.Arg{
		ModeArg("mode", `Permissions, such as "0644" or "u=rw,go=r".`),
		module.Text("owner", "The user that owns it, by name or id."),
		module.Text("group", "The group that owns it, by name or id."),
		module.OptionalFlag("unsafe_writes", "Overwrite a file in place if it cannot be renamed over, as a mounted one cannot."),
	}, labelArgs())
}

// AttributesOf reads them.
func AttributesOf(a module.Args) Attributes {
	return Attributes{Mode: ModeText(a["mode"]), Owner: a.String("owner"), Group: a.String("group")}
}

// Own fills in a change's mode, owner and times, and reports whether they differ from what is there.
func Own(ctx context.Context, c *module.Call, change *module.FileChange, have transport.Info, want Attributes) (bool, error) {
	_, umask, err := c.Host.Identity(ctx)
	if err != nil {
		return false, err
	}
	modeDiffers, err := setMode(change, have, want.Mode, uint32(umask))
	if err != nil {
		return false, err
	}
	owned := isAccount(want.Owner, have.Owner, have.UID) && isAccount(want.Group, have.Group, have.GID)
	if change.Op != transport.SetAttrs || !owned {
		change.Owner, change.Group = want.Owner, want.Group
	}
	change.MTime, change.ATime = want.MTime, want.ATime
	return modeDiffers || !owned || moves(want.MTime, have.MTime) || moves(want.ATime, have.ATime), nil
}

// setMode starts from the present mode or, for something new, from the umask.
func setMode(change *module.FileChange, have transport.Info, want string, umask uint32) (differs bool, err error) {
	isDir := have.IsDir() || change.Op == transport.MakeDir
	switch {
	case have.Exists && !have.IsLink():
		change.Mode = have.Mode
	case isDir:
		change.Mode = 0o777 &^ umask
	default:
		change.Mode = 0o666 &^ umask
	}
	if change.Op == transport.Write {
		change.HasMode = true
	}
	isLink := change.Op == transport.Symlink || have.IsLink() && change.Op == transport.SetAttrs
	if want == "" || want == "preserve" || isLink {
		return false, nil
	}
	change.HasMode = true
	change.Mode, err = ResolveMode(want, change.Mode, isDir, umask)
	return change.Mode != have.Mode, err
}

func isAccount(want, name string, id int64) bool {
	return want == "" || want == name || want == strconv.FormatInt(id, 10)
}

func moves(want transport.Timestamp, have int64) bool {
	return want.Now || want.Set && want.Unix != have
}

// PlanAttributes adds a change of mode, owner or times to the plan, if one is needed.
func PlanAttributes(ctx context.Context, c *module.Call, plan *module.Plan, at Target, want Attributes) error {
	change := module.FileChange{Op: transport.SetAttrs, Path: at.Path, Old: at.Info}
	differs, err := Own(ctx, c, &change, at.Info, want)
	if !differs {
		return err
	}
	const form = "mode: %04o\nowner: %s\ngroup: %s\n"
	before := fmt.Sprintf(form, at.Mode, at.Owner, at.Group)
	after := fmt.Sprintf(form, change.Mode, cmp.Or(change.Owner, at.Owner), cmp.Or(change.Group, at.Group))
	if change.MTime.Set || change.ATime.Set {
		after += "times: set\n"
	}
	PlanChange(c, plan, change, before, after)
	return nil
}

// PlanChange adds a change and its diff to the plan.
func PlanChange(c *module.Call, plan *module.Plan, change module.FileChange, before, after string) {
	plan.Files = append(plan.Files, change)
	plan.Changed = true
	if c.Diff {
		plan.Diffs = append(plan.Diffs, module.Diff{Name: change.Path, Before: before, After: after})
	}
}

// PlanDirectory makes sure of a folder, with its parents.
func PlanDirectory(ctx context.Context, c *module.Call, plan *module.Plan, name string, want Attributes) error {
	at, err := Locate(ctx, c, name, true)
	if err != nil {
		return err
	}
	return planDirectoryAt(ctx, c, plan, at, want)
}

func planDirectoryAt(ctx context.Context, c *module.Call, plan *module.Plan, at Target, want Attributes) error {
	switch {
	case at.IsDir():
		return PlanAttributes(ctx, c, plan, at, want)
	case at.Exists:
		return fmt.Errorf("%s exists and is not a folder", at.Path)
	}
	change := module.FileChange{Op: transport.MakeDir, Path: strings.TrimRight(at.Path, "/")}
	_, err := Own(ctx, c, &change, at.Info, want)
	PlanChange(c, plan, change, "state: absent\n", "state: directory\n")
	return err
}

// PlanLink makes sure of a symbolic link.
func PlanLink(ctx context.Context, c *module.Call, plan *module.Plan, at Target, to string, want Attributes) error {
	if at.IsLink() && at.Target == to {
		return PlanAttributes(ctx, c, plan, at, want)
	}
	change := module.FileChange{Op: transport.Symlink, Path: at.Path, Source: to, Old: at.Info}
	_, err := Own(ctx, c, &change, at.Info, want)
	PlanChange(c, plan, change, Describe(at.Info), "state: link to "+to+"\n")
	return err
}

// Describe says what is at a path, for a diff.
func Describe(info transport.Info) string {
	switch {
	case !info.Exists:
		return "state: absent\n"
	case info.IsDir():
		return "state: directory\n"
	case info.IsLink():
		return "state: link to " + info.Target + "\n"
	}
	return "state: file\n"
}
