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
	"github.com/runner/runner/internal/value"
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
			module.Text("access_time", `The same for the access time. "auto" is the default, but preserves it if the other is preserved.`).
				WithDefault("auto").WithAnsibleDefault(value.String("")),
			module.Text("modification_time_format", "How modification_time is written; by default "+defaultTimeFormat+"."),
			module.Text("access_time_format", "The same for access_time."),
		}, fileplan.AttributeArgs()...),
		Results: fileplan.PathResults("path", "dest", "src", "diff"),
		Check:   checkFile,
		Probes: func(c *module.Call) []module.Probe {
			probes := []module.Probe{module.Stat(c.Args.String("path"))}
			if path.IsAbs(c.Args.String("src")) {
				probes = append(probes, module.Stat(c.Args.String("src")), module.Folder(fileplan.ParentOf(c.Args.String("path"))))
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
		return errStraySource
	case state == "absent" && (strings.Trim(name, "/.~") == "" || name == "$HOME" || name == "${HOME}"):
		return fmt.Errorf("refusing to remove %s", a.String("path"))
	}
	_, errModified := parseTime(a, "modification_time")
	_, errAccessed := parseTime(a, "access_time")
	return cmp.Or(errModified, errAccessed)
}

var errStraySource = errors.New("src option requires state to be 'link' or 'hard'.")

func planFile(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	// With a trailing slash, the host would look through a link, and remove what it points to.
	at, err := fileplan.Locate(ctx, c, cmp.Or(strings.TrimRight(c.Args.String("path"), "/"), "/"), false)
	if err != nil {
		return plan, err
	}
	state := wantedState(c.Args, at)
	if c.Args.Bool("follow") && (state == "file" || state == "directory") {
		at, err = fileplan.Locate(ctx, c, at.Path, true)
		if err != nil {
			return plan, err
		}
	}
	at, err = planState(ctx, c, &plan, at, state)
	plan.SetText("path", at.Path)
	plan.SetText("dest", at.Path)
	if err != nil {
		fileplan.ReportInfo(&plan.Result, at.Info)
		return plan, err
	}
	err = fileplan.ReportPath(ctx, c, &plan, at)
	plan.Set("diff", attributeDiff(at, plan.Values))
	return plan, err
}

// planState returns the path that the result is about.
func planState(ctx context.Context, c *module.Call, plan *module.Plan, at fileplan.Target, state string) (fileplan.Target, error) {
	want, err := wantedAttributes(ctx, c, state)
	switch {
	case err != nil:
		return at, err
	case state == "link":
		return at, planSymlink(ctx, c, plan, at, want)
	case state == "hard":
		return planHardLink(ctx, c, plan, at, want)
	case c.Args.Has("src"):
		return at, errStraySource
	case state == "absent":
		if at.Exists {
			fileplan.PlanChange(c, plan, module.FileChange{Op: transport.Remove, Path: at.Path}, fileplan.Describe(at.Info), "state: absent\n")
		}
		return at, nil
	case state == "directory":
		return at, planFolder(ctx, c, plan, at, want)
	case state == "touch":
		return at, planTouch(ctx, c, plan, at.Path, want)
	case !at.Exists:
		return at, module.Missingf("file (%s) is absent, cannot continue", at.Path)
	case at.IsDir() || at.IsLink():
		return at, fmt.Errorf("file (%s) is %s, cannot continue", at.Path, fileplan.State(at.Info))
	}
	return at, fileplan.PlanAttributes(ctx, c, plan, at, want)
}

func planTouch(ctx context.Context, c *module.Call, plan *module.Plan, name string, want fileplan.Attributes) error {
	at, err := fileplan.Locate(ctx, c, name, c.Args.Bool("follow"))
	if err != nil {
		return err
	}
	if at.Exists {
		return fileplan.PlanAttributes(ctx, c, plan, at, want)
	}
	if err := fileplan.PlanParent(ctx, c, plan, at.Path, fileplan.Writing{}); err != nil {
		return err
	}
	change := module.FileChange{Op: transport.Touch, Path: at.Path}
	_, err = fileplan.Own(ctx, c, &change, at.Info, want)
	fileplan.PlanChange(c, plan, change, fileplan.Describe(at.Info), "state: touched\n")
	return err
}

// attributeDiff is the key diff, which Ansible's file has with or without --diff. now is the rest of the result.
func attributeDiff(at fileplan.Target, now map[string]value.Value) value.Value {
	var was module.Result
	fileplan.ReportInfo(&was, at.Info)
	was.SetText("src", at.Target)
	var before, after value.MapBuilder
	before.Set("path", value.String(at.Path))
	after.Set("path", value.String(at.Path))
	for _, key := range []struct{ inDiff, inResult string }{
		{"state", "state"}, {"src", "src"}, {"mode", "mode"}, {"owner", "uid"}, {"group", "gid"},
	} {
		old, current := was.Values[key.inResult], now[key.inResult]
		hasBoth := !old.IsNull() && old.Text() != "" && !current.IsNull()
		if hasBoth && !value.Equal(old, current) {
			before.Set(key.inDiff, old)
			after.Set(key.inDiff, current)
		}
	}
	return value.Object(map[string]value.Value{"before": before.Value(), "after": after.Value()})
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
	}
	err := fileplan.PlanDirectory(ctx, c, plan, at.Path, want)
	if err != nil || !at.IsDir() || !c.Args.Bool("recurse") {
		return err
	}
	follow := c.Args.Bool("follow")
	return fileplan.Walk(ctx, c, at, follow, func(entry fileplan.Target) (bool, error) {
		err := fileplan.PlanAttributes(ctx, c, plan, entry, want)
		if err != nil || !follow || !entry.IsLink() {
			return true, err
		}
		end, err := fileplan.Locate(ctx, c, entry.Path, true)
		if err != nil || !end.Exists {
			return true, err
		}
		return true, fileplan.PlanAttributes(ctx, c, plan, end, want)
	})
}
