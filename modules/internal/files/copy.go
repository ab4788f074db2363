package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func copyModule(sources *sourceCache) *module.Module {
	return &module.Module{
		Name: "copy",
		Summary: "Puts a file, a folder or some text on the host. " +
			"What is copied from a folder on the host itself keeps its times and, unless mode_each replaces them, its modes.",
		Args: slices.Concat([]module.Arg{
			module.Path("src", `A file or folder, looked for in files/. A folder that ends in "/" stands for what is in it.`),
			module.Anything("content", "The text itself. A list or map is written as JSON."),
			module.Path("dest", `Where it goes. A folder that ends in "/" is made if need be.`).AsRequired(),
			module.Flag("remote_src", false, "src is on the host."),
			module.Flag("force", true, "Replace a file whose content differs."),
			module.Flag("follow", false, "If dest is a link, write to the file that it points to."),
			module.OptionalFlag("local_follow", "Copy what the links in src point to, not the links. The default is true, unless remote_src."),
			fileplan.ModeArg("directory_mode", "The mode of the folders that are made."),
			module.Flag("mode_each", true, "With remote_src, mode and directory_mode apply to all that a folder holds. "+
				"Otherwise that keeps its modes, and mode is for the folder itself.").WithAnsibleDefault(value.Bool(false)),
			module.Text("checksum", "The SHA-1 that the file must have."),
			decryptArg(),
		}, fileplan.AttributeArgs(), fileplan.SafetyArgs()),
		OneOf:   []string{"src", "content"},
		Results: append(fileplan.PlacementResults(), "src"),
		NoAsync: true,
		Check:   fileplan.CheckSource,
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan:    sources.planCopy,
	}
}

func (s *sourceCache) planCopy(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	if c.Args.Has("content") {
		return planOneFile(ctx, c, sourceEntry{content: fileplan.ContentOf(contentBytes(c.Args["content"]))})
	}
	var entries []sourceEntry
	if c.Args.Bool("remote_src") {
		entries, err = remoteTree(ctx, c)
	} else {
		entries, err = s.localTree(c)
	}
	if err != nil {
		return plan, err
	}
	switch {
	case entries[0].kind != fs.ModeDir:
		plan, err = planOneFile(ctx, c, entries[0])
	case len(entries) == 1 && !c.Args.Bool("remote_src"):
		// The folder is empty. Ansible makes neither it nor dest.
		plan.SetText("dest", strings.TrimSuffix(c.Args.String("dest"), "/")+"/")
	default:
		plan, err = s.planFolderCopy(ctx, c, entries)
	}
	plan.SetText("src", c.Args.String("src"))
	return plan, err
}

func contentBytes(given value.Value) []byte {
	switch {
	case given.Kind() == value.BoolKind:
		text, _ := python.Str(given)
		return []byte(text)
	case given.IsScalar():
		return []byte(given.Text())
	}
	return value.JSONStyle{Spaced: true, ASCII: true, AsWritten: true}.Append(nil, given, 0)
}

// attributes returns what a copy of the entry must have, and what it gets only when it is written.
func (e sourceEntry) attributes(a module.Args) (want, ifWritten fileplan.Attributes) {
	want = fileplan.AttributesOf(a)
	want.Mode = e.givenMode(a, "mode")
	if e.kind == fs.ModeDir {
		want.Mode = e.givenMode(a, "directory_mode")
	}
	if a.Bool("remote_src") {
		ifWritten = fileplan.Attributes{Mode: fileplan.Octal(e.mode), MTime: transport.Timestamp{Set: true, Unix: e.mtime}}
	}
	return want, ifWritten
}

func planOneFile(ctx context.Context, c *module.Call, source sourceEntry) (plan module.Plan, err error) {
	at, err := fileplan.Placement(ctx, c, c.Args.String("src"))
	switch want := c.Args.String("checksum"); {
	case err != nil:
		return plan, err
	case want != "" && !strings.EqualFold(want, source.content.SHA1):
		return plan, fmt.Errorf("the checksum of the content is %s, not %s", source.content.SHA1, want)
	case source.kind != 0:
		return plan, fmt.Errorf("%s is not a regular file", c.Args.String("src"))
	}
	how := fileplan.WritingOf(c.Args)
	how.Attributes, how.IfWritten = source.attributes(c.Args)
	// As in Ansible, one file from the host gives its mode to a file that it replaces, and not to a new one.
	if !at.Exists {
		how.IfWritten.Mode = ""
	}
	return fileplan.PlanPlacement(ctx, c, at, source.content, how)
}

func (s *sourceCache) planFolderCopy(ctx context.Context, c *module.Call, sources []sourceEntry) (plan module.Plan, err error) {
	dest, err := c.Host.Expand(ctx, c.Args.String("dest"))
	if err != nil {
		return plan, err
	}
	if src := c.Args.String("src"); !strings.HasSuffix(src, "/") {
		dest = fileplan.Child(dest, path.Base(src))
	}
	dest = cmp.Or(strings.TrimRight(dest, "/"), "/")
	plan.SetText("dest", dest)
	plan.SetText("path", dest)
	entries := make([]fileplan.TreeEntry, len(sources))
	for i, source := range sources {
		entries[i] = fileplan.TreeEntry{Name: source.name, Kind: source.kind}
	}
	// The control machine reads its files while the host reads its own.
	read := make(chan error, 1)
	go func() { read <- s.readAll(ctx, c, sources) }()
	tree, errLook := fileplan.LookAtTree(ctx, c, dest, entries)
	if err := cmp.Or(<-read, errLook); err != nil {
		return plan, err
	}
	for i, source := range sources {
		entries[i] = source.copied(c.Args)
	}
	how := fileplan.WritingOf(c.Args)
	how.KeepExisting = !c.Args.Bool("force")
	if err := tree.Plan(ctx, c, &plan, entries, how); err != nil {
		return plan, err
	}
	top, err := fileplan.Locate(ctx, c, dest, true)
	if err != nil {
		return plan, err
	}
	err = fileplan.ReportPath(ctx, c, &plan, top)
	return plan, err
}

// copied is the entry as a part of a folder's copy.
func (e sourceEntry) copied(a module.Args) fileplan.TreeEntry {
	entry := fileplan.TreeEntry{Name: e.name, Kind: e.kind, Link: e.link, Content: e.content}
	entry.Want, entry.IfWritten = e.attributes(a)
	keepsModes := a.Bool("remote_src") && !a.Bool("mode_each")
	if keepsModes {
		entry.Want.Mode = ""
	}
	if e.kind != fs.ModeDir {
		return entry
	}
	// A folder that is there already, such as /etc, keeps its mode, and its owner too unless the copy is within the host.
	mode := cmp.Or(entry.Want.Mode, entry.IfWritten.Mode)
	entry.IfWritten = fileplan.Attributes{Mode: mode, Owner: entry.Want.Owner, Group: entry.Want.Group}
	entry.Want.Mode = ""
	if !a.Bool("remote_src") {
		entry.Want = fileplan.Attributes{}
	}
	if keepsModes && e.name == "" {
		entry.Want.Mode = e.givenMode(a, "mode")
	}
	return entry
}

func (e sourceEntry) givenMode(a module.Args, name string) string {
	mode := fileplan.ModeText(a[name])
	if mode == "preserve" && a.Has("src") {
		return fileplan.Octal(e.mode)
	}
	return mode
}
