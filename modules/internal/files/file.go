package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func fileModule() *module.Module {
	return &module.Module{
		Name:    "file",
		Summary: "Makes or removes a folder, link or empty file, or sets a path's mode, owner and times.",
		Args: append([]module.Arg{
			module.Path("path", "The path.").AsRequired().WithAlias("dest", "name"),
			module.Choice("state", "What it should be; by default, what it is. touch also sets the times, so it is always a change.",
				"file", "directory", "link", "hard", "touch", "absent").WithoutDefault(),
			module.Path("src", "What a link points to.").OrEmpty(),
			module.Flag("recurse", false, "Set the mode, owner and times of all that is in the folder too."),
			module.Flag("force", false, "Make a link even if src is missing, or in place of a file or an empty folder."),
			module.Flag("follow", true, "Set the mode and owner of what a link points to, with recurse too."),
			module.Text("modification_time", `"now", "preserve", or a time in the host's zone. The default is now for touch, else preserve.`),
			module.Text("access_time", "The same for the access time, which touch also preserves if it preserves the other."),
			module.Text("modification_time_format", "How modification_time is written; by default "+defaultTimeFormat+"."),
			module.Text("access_time_format", "The same for access_time."),
		}, fileplan.AttributeArgs()...),
		Results: fileplan.PathResults("path", "dest", "src"),
		Check:   checkFile,
		Probes: func(c *module.Call) []module.Probe {
			probes := []module.Probe{module.Stat(c.Args.String("path"))}
			if path.IsAbs(c.Args.String("src")) {
				probes = append(probes, module.Stat(c.Args.String("src")), module.Stat(fileplan.ParentOf(c.Args.String("path"))))
			}
			return probes
		},
		Plan: planFile,
	}
}

func checkFile(c *module.Call) error {
	a, state := c.Args, c.Args.String("state")
	switch name := path.Clean(a.String("path")); {
	case a.Has("src") && state != "link" && state != "hard" && state != "":
		return straySource(c)
	case state == "absent" && (strings.Trim(name, "/.~") == "" || name == "$HOME" || name == "${HOME}"):
		return fmt.Errorf("refusing to remove %s", a.String("path"))
	}
	_, errModified := parseTime(a, "modification_time")
	_, errAccessed := parseTime(a, "access_time")
	return cmp.Or(errModified, errAccessed)
}

func straySource(c *module.Call) error {
	return errors.New(c.Wording(`src goes with state "link" or "hard"`, "src option requires state to be 'link' or 'hard'."))
}

func planFile(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	// With a trailing slash, the host would look through a link, and remove what it points to.
	at, err := fileplan.Locate(ctx, c, cmp.Or(strings.TrimRight(c.Args.String("path"), "/"), "/"), false)
	state := wantedState(c.Args, at)
	want, errTimes := wantedAttributes(ctx, c, state)
	if err = cmp.Or(err, errTimes); err != nil {
		return plan, err
	}
	end := at
	if c.Args.Bool("follow") && state != "absent" && state != "link" && state != "hard" {
		if end, err = fileplan.Locate(ctx, c, at.Path, true); err != nil {
			return plan, err
		} else if state != "touch" {
			at = end
		}
	}
	switch {
	case c.Args.Has("src") && state != "link" && state != "hard":
		err = straySource(c)
	case state == "absent":
		if at.Exists {
			fileplan.PlanChange(c, &plan, module.FileChange{Op: transport.Remove, Path: at.Path}, fileplan.Describe(at.Info), "state: absent\n")
		}
	case state == "directory":
		err = planFolder(ctx, c, &plan, at, want)
	case state == "link":
		err = planSymlink(ctx, c, &plan, at, want)
	case state == "hard":
		at, err = planHardLink(ctx, c, &plan, at, want)
	case state == "touch" && !end.Exists:
		change := module.FileChange{Op: transport.Touch, Path: end.Path}
		_, err = fileplan.Own(ctx, c, &change, end.Info, want)
		err = cmp.Or(err, fileplan.NeedParent(ctx, c, &plan, end.Path, fileplan.Writing{}))
		fileplan.PlanChange(c, &plan, change, fileplan.Describe(end.Info), "state: touched\n")
	case !end.Exists:
		err = module.Missingf(`%s does not exist. To make it, use state "touch" or the module copy`, end.Path)
	case state == "file" && (end.IsDir() || end.IsLink()):
		err = fmt.Errorf("%s is a %s, not a file", end.Path, fileplan.State(end.Info))
	default:
		err = fileplan.PlanAttributes(ctx, c, &plan, end, want)
	}
	plan.SetText("path", at.Path)
	plan.SetText("dest", at.Path)
	err = cmp.Or(err, fileplan.ReportPath(ctx, c, &plan, at))
	return plan, err
}

func wantedState(a module.Args, at fileplan.Target) string {
	switch {
	case a.Has("state"):
		return a.String("state")
	case a.Bool("recurse"):
		return "directory"
	case at.Exists:
		return fileplan.State(at.Info)
	}
	return "file"
}

func planFolder(ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target, want fileplan.Attributes) error {
	if at.IsLink() {
		return fmt.Errorf("%s is a link, not a folder", at.Path)
	} else if err := fileplan.PlanDirectory(ctx, c, plan, at.Path, want); err != nil || !at.IsDir() || !c.Args.Bool("recurse") {
		return err
	}
	follow := c.Args.Bool("follow")
	return fileplan.Walk(ctx, c, at, follow, func(entry fileplan.Target) (bool, error) {
		err := fileplan.PlanAttributes(ctx, c, plan, entry, want)
		if err == nil && follow && entry.IsLink() {
			if entry, err = fileplan.Locate(ctx, c, entry.Path, true); entry.Exists {
				err = fileplan.PlanAttributes(ctx, c, plan, entry, want)
			}
		}
		return true, err
	})
}
