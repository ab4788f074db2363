package modules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/transport"
)

func (builtin) File() *Module {
	return &Module{
		Name:    "file",
		Summary: "Makes or removes a folder, link or empty file, or sets a path's mode and owner.",
		Args: append([]Arg{
			pathArg("path", "The path.").required().alias("dest", "name"),
			choice("state", "What it should be; by default, what it is. touch also sets the times, so it is always a change.",
				"file", "directory", "link", "hard", "touch", "absent").noDefault(),
			pathArg("src", "What a link points to."),
			flag("recurse", false, "Set the mode and owner of all that is in the folder too."),
			flag("force", false, "Make a link even if src is missing, or in place of a file or an empty folder."),
			flag("follow", true, "Set the mode and owner of what a link points to."),
			choice("modification_time", "With preserve, touch leaves the times of an existing file alone.", "now", "preserve"),
			choice("access_time", "Taken for Ansible's sake; modification_time decides.", "now", "preserve"),
		}, attributeArgs()...),
		Results: []string{"path", "dest", "state"},
		Check: func(c *Call) error {
			if state := c.Args.String("state"); (state == "link" || state == "hard") != c.Args.Has("src") {
				return errors.New(`src goes with state "link" or "hard", and they need it`)
			} else if state == "absent" && strings.Trim(path.Clean(c.Args.String("path")), "/.~") == "" {
				return fmt.Errorf("refusing to remove %s", c.Args.String("path"))
			}
			return nil
		},
		Probes: func(c *Call) []Probe {
			probes := []Probe{Stat(c.Args.String("path"))}
			if path.IsAbs(c.Args.String("src")) {
				probes = append(probes, Stat(c.Args.String("src")), Stat(parentOf(c.Args.String("path"))))
			}
			return probes
		},
		Plan: planFileState,
	}
}

func planFileState(ctx context.Context, c *Call) (plan Plan, err error) {
	state, want := c.Args.String("state"), c.Args.attributes()
	follow := c.Args.Bool("follow") && state != "absent" && state != "link" && state != "hard"
	// With a trailing slash, the host would look through a link, and remove what it points to.
	at, err := c.locate(ctx, cmp.Or(strings.TrimRight(c.Args.String("path"), "/"), "/"), follow)
	if err != nil {
		return plan, err
	}
	if state == "" && (at.IsDir() || c.Args.Bool("recurse")) {
		state = "directory"
	}
	plan.setText("path", at.path)
	plan.setText("dest", at.path)
	plan.setText("state", cmp.Or(state, "file"))
	switch {
	case state == "absent":
		if at.Exists {
			c.planChange(&plan, FileChange{Op: transport.Remove, Path: at.path}, describe(at.Info), "state: absent\n")
		}
	case state == "directory":
		if err = c.planDirectory(ctx, &plan, at.path, want); err == nil && at.IsDir() && c.Args.Bool("recurse") {
			err = c.walk(ctx, at.path, func(entry target) (bool, error) { return true, c.planAttributes(ctx, &plan, entry, want) })
		}
	case state == "link" || state == "hard":
		err = planFileLink(ctx, c, &plan, at, state == "hard")
	case state == "touch" && (!at.Exists || c.Args.String("modification_time") == "now"):
		change := FileChange{Op: transport.Touch, Path: at.path}
		_, err = c.own(ctx, &change, at.Info, want)
		err = cmp.Or(err, c.needParent(ctx, &plan, at.path, false))
		c.planChange(&plan, change, describe(at.Info), "state: touched\n")
	case !at.Exists:
		err = missingf(`%s does not exist. To make it, use state "touch" or the module copy`, at.path)
	case at.IsDir() && state == "file":
		err = fmt.Errorf("%s is a folder", at.path)
	default:
		err = c.planAttributes(ctx, &plan, at, want)
	}
	return plan, err
}

func planFileLink(ctx context.Context, c *Call, plan *Plan, at target, hard bool) error {
	src, err := c.Host.Expand(ctx, c.Args.String("src"))
	if err != nil {
		return err
	}
	resolved := src
	force := c.Args.Bool("force")
	want := c.Args.attributes()
	if !path.IsAbs(src) && !hard {
		resolved = child(parentOf(at.path), src)
	}
	source, err := c.locate(ctx, resolved, !hard)
	same := hard && at.Exists && at.Inode == source.Inode && at.Dev == source.Dev
	switch {
	case err != nil:
		return err
	case same:
		return c.planAttributes(ctx, plan, at, want)
	case !source.Exists && (hard || !force):
		return missingf("%s does not exist. To link to it anyway, set force = true", resolved)
	case at.Exists && (hard || !at.IsLink()) && !force:
		return fmt.Errorf("%s exists and is not this link. To replace it, set force = true", at.path)
	case at.IsDir():
		if entries, err := c.entries(ctx, at.path); err != nil || len(entries) > 0 {
			return cmp.Or(err, fmt.Errorf("%s is a folder that is not empty", at.path))
		}
		plan.Files = append(plan.Files, FileChange{Op: transport.Remove, Path: at.path})
	case !at.Exists:
		if err := c.needParent(ctx, plan, at.path, false); err != nil {
			return err
		}
	}
	if hard {
		change := FileChange{Op: transport.HardLink, Path: at.path, Source: src}
		_, err := c.own(ctx, &change, source.Info, want)
		c.planChange(plan, change, describe(at.Info), "state: hard link to "+src+"\n")
		return err
	}
	if !c.Args.Bool("follow") || !source.Exists {
		return c.planLink(ctx, plan, at, src, want)
	}
	return cmp.Or(c.planLink(ctx, plan, at, src, attributes{}), c.planAttributes(ctx, plan, source, want))
}
