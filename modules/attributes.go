package modules

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/transport"
)

// attributes is the wanted mode and owner of a path. Empty fields are left as they are.
type attributes struct{ mode, owner, group string }

func attributeArgs() []Arg {
	return []Arg{
		modeArg("mode", `Permissions, such as "0644" or "u=rw,go=r".`),
		text("owner", "The user that owns it, by name or id."),
		text("group", "The group that owns it, by name or id."),
	}
}

func (a Args) attributes() attributes {
	return attributes{modeText(a["mode"]), a.String("owner"), a.String("group")}
}

var symbolicMode = regexp.MustCompile(`^([ugoa]*)((?:[-+=](?:[ugo]|[rwxXst]*))+)$`)
var symbolicStep = regexp.MustCompile(`[-+=][a-zX]*`)

// own fills in a change's mode and owner, and reports whether they differ from what is there.
func (c *Call) own(ctx context.Context, change *FileChange, have transport.Info, want attributes) (bool, error) {
	_, umask, err := c.Host.Identity(ctx)
	if err != nil {
		return false, err
	}
	isDir := have.IsDir() || change.Op == transport.MakeDir
	change.Mode = have.Mode
	if !have.Exists || have.IsLink() {
		change.Mode = 0o666 &^ uint32(umask)
		if isDir {
			change.Mode = 0o777 &^ uint32(umask)
		}
	}
	isLink := change.Op == transport.Symlink || have.IsLink() && change.Op == transport.SetAttrs
	differs := false
	if want.mode != "" && want.mode != "preserve" && !isLink {
		if change.Mode, err = resolveMode(want.mode, change.Mode, isDir, uint32(umask)); err != nil {
			return false, err
		}
		change.HasMode, differs = true, change.Mode != have.Mode
	}
	is := func(want, name string, id int64) bool {
		return want == "" || want == name || want == strconv.FormatInt(id, 10)
	}
	owned := is(want.owner, have.Owner, have.UID) && is(want.group, have.Group, have.GID)
	if change.Op != transport.SetAttrs || !owned {
		change.Owner, change.Group = want.owner, want.group
	}
	change.HasMode = change.HasMode || change.Op == transport.Write
	return differs || !owned, nil
}

// planAttributes adds a change of mode or owner to the plan, if one is needed.
func (c *Call) planAttributes(ctx context.Context, plan *Plan, at target, want attributes) error {
	change := FileChange{Op: transport.SetAttrs, Path: at.path}
	differs, err := c.own(ctx, &change, at.Info, want)
	if differs {
		const form = "mode: %04o\nowner: %s\ngroup: %s\n"
		c.planChange(plan, change, fmt.Sprintf(form, at.Mode, at.Owner, at.Group),
			fmt.Sprintf(form, change.Mode, cmp.Or(change.Owner, at.Owner), cmp.Or(change.Group, at.Group)))
	}
	return err
}

func (c *Call) planChange(plan *Plan, change FileChange, before, after string) {
	plan.Files, plan.Changed = append(plan.Files, change), true
	if c.Diff {
		plan.Diffs = append(plan.Diffs, Diff{Name: change.Path, Before: before, After: after})
	}
}

// planDirectory makes sure of a folder, with its parents.
func (c *Call) planDirectory(ctx context.Context, plan *Plan, name string, want attributes) error {
	at, err := c.locate(ctx, name, true)
	switch {
	case err != nil:
		return err
	case at.IsDir():
		return c.planAttributes(ctx, plan, at, want)
	case at.Exists:
		return fmt.Errorf("%s exists and is not a folder", at.path)
	}
	change := FileChange{Op: transport.MakeDir, Path: strings.TrimRight(at.path, "/")}
	_, err = c.own(ctx, &change, at.Info, want)
	c.planChange(plan, change, "state: absent\n", "state: directory\n")
	return err
}

func (c *Call) planLink(ctx context.Context, plan *Plan, at target, to string, want attributes) error {
	if at.IsLink() && at.Target == to {
		return c.planAttributes(ctx, plan, at, want)
	}
	change := FileChange{Op: transport.Symlink, Path: at.path, Source: to}
	_, err := c.own(ctx, &change, at.Info, want)
	c.planChange(plan, change, describe(at.Info), "state: link to "+to+"\n")
	return err
}

func describe(info transport.Info) string {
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
