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
	if src = cmp.Or(src, at.Target); err != nil || src == "" {
		return cmp.Or[error](err, module.Missing(c.Wording(at.Path+" is not a link, and making one needs src",
			"src is required for creating new symlinks")))
	}
	plan.SetText("src", src)
	resolved := src
	if !path.IsAbs(src) {
		resolved = fileplan.Child(fileplan.ParentOf(at.Path), src)
	}
	source, err := fileplan.Locate(ctx, c, resolved, true)
	if err != nil {
		return err
	} else if !source.Exists && c.Args.Has("src") && !c.Args.Bool("force") {
		return module.Missingf("%s does not exist. To link to it anyway, set force = true", resolved)
	} else if err := makeWayForLink(ctx, c, plan, at); err != nil {
		return err
	} else if !c.Args.Bool("follow") || !source.Exists {
		return fileplan.PlanLink(ctx, c, plan, at, src, want)
	} else if err := fileplan.PlanLink(ctx, c, plan, at, src, fileplan.Attributes{}); err != nil || source.Path == at.Path {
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
	} else if !c.Args.Has("src") {
		return at, module.Missing(c.Wording(at.Path+" is not a hard link, and making one needs src",
			"src is required for creating new hardlinks"))
	}
	plan.SetText("src", c.Args.String("src"))
	source, errSource := fileplan.Locate(ctx, c, c.Args.String("src"), c.Args.Bool("follow"))
	folder, err := fileplan.Locate(ctx, c, at.Path, true)
	if folder.IsDir() {
		at, err = fileplan.Locate(ctx, c, fileplan.Child(at.Path, path.Base(c.Args.String("src"))), false)
	}
	switch err = cmp.Or(errSource, err); {
	case err != nil:
		return at, err
	case !source.Exists:
		return at, module.Missing(c.Wording(source.Path+" does not exist", "src does not exist"))
	case source.IsDir():
		return at, fmt.Errorf("%s is a folder, which can have no hard link", source.Path)
	case at.IsSameFile(source):
		return at, fileplan.PlanAttributes(ctx, c, plan, at, want)
	}
	if source.IsLink() {
		want = fileplan.Attributes{}
	}
	change := module.FileChange{Op: transport.HardLink, Path: at.Path, Source: source.Path}
	_, err = fileplan.Own(ctx, c, &change, source.Info, want)
	err = cmp.Or(err, makeWayForLink(ctx, c, plan, at))
	fileplan.PlanChange(c, plan, change, fileplan.Describe(at.Info), "state: hard link to "+source.Path+"\n")
	return at, err
}

// makeWayForLink lets a link replace another, and with force a file or an empty folder.
func makeWayForLink(ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target) error {
	switch {
	case !at.Exists:
		return fileplan.NeedParent(ctx, c, plan, at.Path, fileplan.Writing{})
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
