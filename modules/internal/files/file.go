package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/transport"
)

func fileModule() *module.Module {
	return &module.Module{
		Name:    "file",
		Summary: "Makes or removes a folder, link or empty file, or sets a path's mode and owner.",
		Args: append([]module.Arg{
			module.Path("path", "The path.").AsRequired().WithAlias("dest", "name"),
			module.Choice("state", "What it should be; by default, what it is. touch also sets the times, so it is always a change.",
				"file", "directory", "link", "hard", "touch", "absent").WithoutDefault(),
			module.Path("src", "What a link points to."),
			module.Flag("recurse", false, "Set the mode and owner of all that is in the folder too."),
			module.Flag("force", false, "Make a link even if src is missing, or in place of a file or an empty folder."),
			module.Flag("follow", true, "Set the mode and owner of what a link points to."),
			module.Choice("modification_time", "With preserve, touch leaves the times of an existing file alone.", "now", "preserve"),
			module.Choice("access_time", "Taken for Ansible's sake; modification_time decides.", "now", "preserve"),
		}, fileplan.AttributeArgs()...),
		Results: []string{"path", "dest", "state"},
		Check: func(c *module.Call) error {
			if state := c.Args.String("state"); (state == "link" || state == "hard") != c.Args.Has("src") {
				return errors.New(`src goes with state "link" or "hard", and they need it`)
			} else if state == "absent" && strings.Trim(path.Clean(c.Args.String("path")), "/.~") == "" {
				return fmt.Errorf("refusing to remove %s", c.Args.String("path"))
			}
			return nil
		},
		Probes: func(c *module.Call) []module.Probe {
			probes := []module.Probe{module.Stat(c.Args.String("path"))}
			if path.IsAbs(c.Args.String("src")) {
				probes = append(probes, module.Stat(c.Args.String("src")), module.Stat(fileplan.ParentOf(c.Args.String("path"))))
			}
			return probes
		},
		Plan: planFileState,
	}
}

func planFileState(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	state, want := c.Args.String("state"), fileplan.AttributesOf(c.Args)
	follow := c.Args.Bool("follow") && state != "absent" && state != "link" && state != "hard"
	// With a trailing slash, the host would look through a link, and remove what it points to.
	at, err := fileplan.Locate(ctx, c, cmp.Or(strings.TrimRight(c.Args.String("path"), "/"), "/"), follow)
	if err != nil {
		return plan, err
	}
	if state == "" && (at.IsDir() || c.Args.Bool("recurse")) {
		state = "directory"
	}
	plan.SetText("path", at.Path)
	plan.SetText("dest", at.Path)
	plan.SetText("state", cmp.Or(state, "file"))
	switch {
	case state == "absent":
		if at.Exists {
			fileplan.PlanChange(c, &plan, module.FileChange{Op: transport.Remove, Path: at.Path}, fileplan.Describe(at.Info), "state: absent\n")
		}
	case state == "directory":
		if err = fileplan.PlanDirectory(ctx, c, &plan, at.Path, want); err == nil && at.IsDir() && c.Args.Bool("recurse") {
			err = fileplan.Walk(ctx, c, at.Path, func(entry fileplan.Target) (bool, error) {
				return true, fileplan.PlanAttributes(ctx, c, &plan, entry, want)
			})
		}
	case state == "link" || state == "hard":
		err = planFileLink(ctx, c, &plan, at, state == "hard")
	case state == "touch" && (!at.Exists || c.Args.String("modification_time") == "now"):
		change := module.FileChange{Op: transport.Touch, Path: at.Path}
		_, err = fileplan.Own(ctx, c, &change, at.Info, want)
		err = cmp.Or(err, fileplan.NeedParent(ctx, c, &plan, at.Path, false))
		fileplan.PlanChange(c, &plan, change, fileplan.Describe(at.Info), "state: touched\n")
	case !at.Exists:
		err = module.Missingf(`%s does not exist. To make it, use state "touch" or the module copy`, at.Path)
	case at.IsDir() && state == "file":
		err = fmt.Errorf("%s is a folder", at.Path)
	default:
		err = fileplan.PlanAttributes(ctx, c, &plan, at, want)
	}
	return plan, err
}

func planFileLink(ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target, hard bool) error {
	src, err := c.Host.Expand(ctx, c.Args.String("src"))
	if err != nil {
		return err
	}
	resolved := src
	force := c.Args.Bool("force")
	want := fileplan.AttributesOf(c.Args)
	if !path.IsAbs(src) && !hard {
		resolved = fileplan.Child(fileplan.ParentOf(at.Path), src)
	}
	source, err := fileplan.Locate(ctx, c, resolved, !hard)
	same := hard && at.Exists && at.Inode == source.Inode && at.Dev == source.Dev
	switch {
	case err != nil:
		return err
	case same:
		return fileplan.PlanAttributes(ctx, c, plan, at, want)
	case !source.Exists && (hard || !force):
		return module.Missingf("%s does not exist. To link to it anyway, set force = true", resolved)
	case at.Exists && (hard || !at.IsLink()) && !force:
		return fmt.Errorf("%s exists and is not this link. To replace it, set force = true", at.Path)
	case at.IsDir():
		if entries, err := fileplan.Entries(ctx, c, at.Path); err != nil || len(entries) > 0 {
			return cmp.Or(err, fmt.Errorf("%s is a folder that is not empty", at.Path))
		}
		plan.Files = append(plan.Files, module.FileChange{Op: transport.Remove, Path: at.Path})
	case !at.Exists:
		if err := fileplan.NeedParent(ctx, c, plan, at.Path, false); err != nil {
			return err
		}
	}
	if hard {
		change := module.FileChange{Op: transport.HardLink, Path: at.Path, Source: src}
		_, err := fileplan.Own(ctx, c, &change, source.Info, want)
		fileplan.PlanChange(c, plan, change, fileplan.Describe(at.Info), "state: hard link to "+src+"\n")
		return err
	}
	if !c.Args.Bool("follow") || !source.Exists {
		return fileplan.PlanLink(ctx, c, plan, at, src, want)
	}
	return cmp.Or(fileplan.PlanLink(ctx, c, plan, at, src, fileplan.Attributes{}), fileplan.PlanAttributes(ctx, c, plan, source, want))
}
