package files

import (
	"cmp"
	"context"
	"fmt"
	"path"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func planSymlink(ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target, want fileplan.Attributes) error {
	src, err := c.Host.Expand(ctx, c.Args.String("src"))
	if err != nil {
		return err
	}
	src = cmp.Or(src, at.Target)
	if src == "" {
		return module.Missing("src is required for creating new symlinks")
	}
	plan.SetText("src", src)
	resolved := src
	if !path.IsAbs(src) {
		resolved = fileplan.Child(fileplan.ParentOf(at.Path), src)
	}
	source, err := fileplan.Locate(ctx, c, resolved, true)
	if err != nil {
		return err
	}
	if !source.Exists && c.Args.Has("src") && !c.Args.Bool("force") {
		return module.Missingf("%s does not exist. To link to it anyway, set force = true", resolved)
	}
	if err := makeWayForLink(ctx, c, plan, at); err != nil {
		return err
	}
	if !c.Args.Bool("follow") || !source.Exists {
		return fileplan.PlanLink(ctx, c, plan, at, src, want)
	}
	// With follow, the mode and owner are for what the link points to.
	err = fileplan.PlanLink(ctx, c, plan, at, src, fileplan.Attributes{})
	if err != nil || source.Path == at.Path {
		return err
	}
	return fileplan.PlanAttributes(ctx, c, plan, source, want)
}

// planHardLink also returns where the link goes, which is inside at if that is a folder.
func planHardLink(
	ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target, want fileplan.Attributes,
) (fileplan.Target, error) {
	if !c.Args.Has("src") && fileplan.State(at.Info) == "hard" {
		return at, fileplan.PlanAttributes(ctx, c, plan, at, want)
	}
	if !c.Args.Has("src") {
		return at, module.Missing("src is required for creating new hardlinks")
	}
	plan.SetText("src", c.Args.String("src"))
	at, err := hardLinkPlace(ctx, c, at)
	if err != nil {
		return at, err
	}
	source, err := fileplan.Locate(ctx, c, c.Args.String("src"), c.Args.Bool("follow"))
	switch {
	case err != nil:
		return at, err
	case !source.Exists:
		return at, module.Missing("src does not exist")
	case source.IsDir():
		return at, fmt.Errorf("%s is a folder, which can have no hard link", source.Path)
	case at.IsSameFile(source):
		return at, fileplan.PlanAttributes(ctx, c, plan, at, want)
	}
	if source.IsLink() {
		want = fileplan.Attributes{}
	}
	if err := makeWayForLink(ctx, c, plan, at); err != nil {
		return at, err
	}
	change := module.FileChange{Op: transport.HardLink, Path: at.Path, Source: source.Path}
	_, err = fileplan.Own(ctx, c, &change, source.Info, want)
	fileplan.PlanChange(c, plan, change, fileplan.Describe(at.Info), "state: hard link to "+source.Path+"\n")
	return at, err
}

func hardLinkPlace(ctx context.Context, c *module.Call, at fileplan.Target) (fileplan.Target, error) {
	folder, err := fileplan.Locate(ctx, c, at.Path, true)
	if err != nil || !folder.IsDir() {
		return at, err
	}
	return fileplan.Locate(ctx, c, fileplan.Child(at.Path, path.Base(c.Args.String("src"))), false)
}

// makeWayForLink lets a link replace another, and with force a file or an empty folder.
func makeWayForLink(ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target) error {
	switch {
	case !at.Exists:
		return fileplan.PlanParent(ctx, c, plan, at.Path, fileplan.Writing{})
	case !at.IsLink() && !c.Args.Bool("force"):
		return fmt.Errorf("%s exists and is not this link. To replace it, set force = true", at.Path)
	case at.IsDir():
		if entries, err := fileplan.Entries(ctx, c, at.Path); err != nil || len(entries) > 0 {
			return cmp.Or(err, fmt.Errorf("%s is a folder that is not empty", at.Path))
		}
		plan.Files = append(plan.Files, module.FileChange{Op: transport.Remove, Path: at.Path})
	}
	return nil
}
