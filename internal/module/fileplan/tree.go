package fileplan

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

// TreeEntry is one file, folder or link to put below a destination.
type TreeEntry struct {
	Name    string
	Kind    fs.FileMode
	Content Content
	// Link is what a symbolic link points to or, for a regular file, the entry that it is another name of.
	Link string
	// Want is kept on every run, and IfWritten is given to what is made or replaced.
	Want, IfWritten Attributes
	// KeepNewer leaves a file alone that is newer than IfWritten says.
	KeepNewer bool
}

func (e TreeEntry) isHardLink() bool { return e.Kind == 0 && e.Link != "" }

// PlanTree puts entries, each after its folder, below dest.
func PlanTree(ctx context.Context, c *module.Call, plan *module.Plan, dest string, entries []TreeEntry, how Writing) error {
	pathOf := func(name string) string { return cmp.Or(strings.TrimRight(Child(dest, name), "/"), "/") }
	var probes []module.Probe
	for _, entry := range entries {
		probes = append(probes, module.Stat(pathOf(entry.Name)), module.Sum(pathOf(entry.Name), "sha256"))
	}
	if err := c.Host.Prefetch(ctx, probes...); err != nil {
		return err
	}
	how.parentIsPlanned = true
	var hardLinks []TreeEntry
	for _, entry := range entries {
		if entry.isHardLink() {
			hardLinks = append(hardLinks, entry)
			continue
		}
		if err := planEntry(ctx, c, plan, pathOf(entry.Name), entry, how); err != nil {
			return err
		}
	}
	rewritten := map[string]bool{}
	for _, change := range plan.Files {
		rewritten[change.Path] = change.Op == transport.Write
	}
	for _, link := range hardLinks {
		original := pathOf(link.Link)
		if err := planHardLink(ctx, c, plan, pathOf(link.Name), original, rewritten[original]); err != nil {
			return err
		}
	}
	plan.Files = closeFoldersLast(plan.Files)
	return nil
}

func planEntry(ctx context.Context, c *module.Call, plan *module.Plan, name string, entry TreeEntry, how Writing) error {
	at, err := Locate(ctx, c, name, entry.Kind == fs.ModeDir)
	how.Attributes, how.IfWritten = entry.Want, entry.IfWritten
	switch {
	case err != nil || entry.KeepNewer && at.IsRegular() && at.MTime > entry.IfWritten.MTime.Unix:
		return err
	case entry.Kind == fs.ModeDir && at.Exists:
		return PlanDirectory(ctx, c, plan, name, entry.Want)
	case entry.Kind == fs.ModeDir && at.Path != name:
		return fmt.Errorf("%s is a link to a folder that does not exist", name)
	case entry.Kind == fs.ModeDir:
		return planNewFolder(ctx, c, plan, name, entry, how)
	case at.IsDir():
		return fmt.Errorf("%s is a folder, and cannot become a file or a link", name)
	case entry.Kind == fs.ModeSymlink:
		return PlanLink(ctx, c, plan, at, entry.Link, entry.Want)
	case entry.Kind != 0:
		plan.Warnings = append(plan.Warnings, name+" is left out, as it is a device, a pipe or a socket")
		return nil
	}
	return PlanContent(ctx, c, plan, at, entry.Content, how)
}

func planNewFolder(ctx context.Context, c *module.Call, plan *module.Plan, name string, entry TreeEntry, how Writing) error {
	if isTop := entry.Name == ""; isTop {
		how.MakeParents = true
		if err := NeedParent(ctx, c, plan, name, how); err != nil {
			return err
		}
	}
	return PlanDirectory(ctx, c, plan, name, entry.Want.or(entry.IfWritten))
}

func planHardLink(ctx context.Context, c *module.Call, plan *module.Plan, name, original string, rewritten bool) error {
	at, errAt := Locate(ctx, c, name, false)
	source, errSource := Locate(ctx, c, original, false)
	if err := cmp.Or(errAt, errSource); err != nil || !rewritten && at.IsSameFile(source) {
		return err
	}
	if at.IsDir() {
		return fmt.Errorf("%s is a folder, and cannot become a file or a link", name)
	}
	if at.IsLink() {
		plan.Files = append(plan.Files, module.FileChange{Op: transport.Remove, Path: name})
	}
	change := module.FileChange{Op: transport.HardLink, Path: name, Source: original}
	PlanChange(c, plan, change, Describe(at.Info), "state: hard link to "+original+"\n")
	return nil
}

// closeFoldersLast lets the owner write in each new folder until it is filled.
func closeFoldersLast(changes []module.FileChange) []module.FileChange {
	for i, change := range slices.Backward(changes) {
		if change.Op == transport.MakeDir && change.HasMode && change.Mode&0o700 != 0o700 {
			changes[i].Mode |= 0o700
			changes = append(changes, module.FileChange{Op: transport.SetAttrs, Path: change.Path, Mode: change.Mode, HasMode: true})
		}
	}
	return changes
}
