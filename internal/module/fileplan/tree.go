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

// Tree is a folder on the host that has been looked at, for the entries that are to go below it.
type Tree struct {
	dest string
	// missing holds the names of the folders that are known not to be there, and whose entries were not asked about.
	missing map[string]bool
}

func (t Tree) pathOf(name string) string {
	return cmp.Or(strings.TrimRight(Child(t.dest, name), "/"), "/")
}

func (t Tree) isInMissing(name string) bool {
	folder := name[:max(0, strings.LastIndexByte(name, '/'))]
	return name != "" && t.missing[folder]
}

// LookAtTree asks about all the entries at once. It needs only their names and kinds.
func LookAtTree(ctx context.Context, c *module.Call, dest string, entries []TreeEntry) (Tree, error) {
	const worthARoundTrip = 200
	t := Tree{dest: dest, missing: map[string]bool{}}
	foldersFirst := len(entries) > worthARoundTrip
	if foldersFirst {
		if err := t.findMissing(ctx, c, entries); err != nil {
			return t, err
		}
	}
	var probes []module.Probe
	for _, entry := range entries {
		if t.isInMissing(entry.Name) || foldersFirst && entry.Kind == fs.ModeDir {
			continue
		}
		name := t.pathOf(entry.Name)
		probes = append(probes, module.Stat(name))
		if entry.Kind == 0 {
			probes = append(probes, module.Sum(name, "sha256"))
		}
	}
	return t, c.Host.Prefetch(ctx, probes...)
}

func (t Tree) findMissing(ctx context.Context, c *module.Call, entries []TreeEntry) error {
	var names []string
	var probes []module.Probe
	for _, entry := range entries {
		if entry.Kind == fs.ModeDir {
			names = append(names, entry.Name)
			probes = append(probes, module.Stat(t.pathOf(entry.Name)))
		}
	}
	if err := c.Host.Prefetch(ctx, probes...); err != nil {
		return err
	}
	for i, probe := range probes {
		found, err := c.Host.Look(ctx, probe)
		if err != nil {
			return err
		}
		t.missing[names[i]] = !found.Info.Exists
	}
	return nil
}

func (t Tree) locate(ctx context.Context, c *module.Call, entry TreeEntry) (Target, error) {
	if t.isInMissing(entry.Name) {
		return Target{Path: t.pathOf(entry.Name)}, nil
	}
	return Locate(ctx, c, t.pathOf(entry.Name), entry.Kind == fs.ModeDir)
}

// Plan puts the entries in the tree. Each comes after its folder.
func (t Tree) Plan(ctx context.Context, c *module.Call, plan *module.Plan, entries []TreeEntry, how Writing) error {
	how.parentIsPlanned = true
	var hardLinks []TreeEntry
	for _, entry := range entries {
		if entry.isHardLink() {
			hardLinks = append(hardLinks, entry)
			continue
		}
		if err := t.planEntry(ctx, c, plan, entry, how); err != nil {
			return err
		}
	}
	rewritten := map[string]bool{}
	for _, change := range plan.Files {
		rewritten[change.Path] = change.Op == transport.Write
	}
	for _, link := range hardLinks {
		original := t.pathOf(link.Link)
		if err := planHardLink(ctx, c, plan, t.pathOf(link.Name), original, rewritten[original]); err != nil {
			return err
		}
	}
	plan.Files = closeFoldersLast(plan.Files)
	return nil
}

func (t Tree) planEntry(ctx context.Context, c *module.Call, plan *module.Plan, entry TreeEntry, how Writing) error {
	name := t.pathOf(entry.Name)
	at, err := t.locate(ctx, c, entry)
	how.Attributes, how.IfWritten = entry.Want, entry.IfWritten
	switch {
	case err != nil || entry.KeepNewer && at.IsRegular() && at.MTime > entry.IfWritten.MTime.Unix:
		return err
	case entry.Kind == fs.ModeDir && at.Exists:
		return planDirectoryAt(ctx, c, plan, at, entry.Want)
	case entry.Kind == fs.ModeDir && at.Path != name:
		return fmt.Errorf("%s is a link to a folder that does not exist", name)
	case entry.Kind == fs.ModeDir:
		return planNewFolder(ctx, c, plan, at, entry, how)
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

func planNewFolder(ctx context.Context, c *module.Call, plan *module.Plan, at Target, entry TreeEntry, how Writing) error {
	if isTop := entry.Name == ""; isTop {
		how.MakeParents = true
		if err := NeedParent(ctx, c, plan, at.Path, how); err != nil {
			return err
		}
	}
	return planDirectoryAt(ctx, c, plan, at, entry.Want.or(entry.IfWritten))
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
