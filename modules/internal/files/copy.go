package files

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/value"
)

func copyModule() *module.Module {
	sources := &sourceCache{}
	return &module.Module{
		Name:    "copy",
		Summary: "Puts a file, a folder or some text on the host.",
		Args: slices.Concat([]module.Arg{
			module.Path("src", `A file or folder, looked for in files/. A folder that ends in "/" stands for what is in it.`),
			module.Anything("content", "The text itself. A list or map is written as JSON."),
			module.Path("dest", `Where it goes. A folder that ends in "/" is made if need be.`).AsRequired(),
			module.Flag("remote_src", false, "src is on the host."),
			module.Flag("force", true, "Replace a file whose content differs."),
			module.Flag("follow", false, "If dest is a link, write to the file that it points to."),
			fileplan.ModeArg("directory_mode", "The mode of the folders that are made."),
		}, fileplan.AttributeArgs(), fileplan.SafetyArgs()),
		OneOf:   []string{"src", "content"},
		Results: fileplan.PlacementResults(),
		Check:   fileplan.CheckSource,
		Probes:  func(c *module.Call) []module.Probe { return fileplan.ContentProbes(c.Args.String("dest")) },
		Plan:    sources.planCopy,
	}
}

// sourceCache reads each file on the control machine once, however many hosts get it.
type sourceCache struct {
	files once.Map[string, fileplan.Content]
}

const maxInMemory = 128 << 10

func (s *sourceCache) content(c *module.Call, name string, info fs.FileInfo) (fileplan.Content, error) {
	return s.files.Get(fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()), func() (fileplan.Content, error) {
		open := func() (io.ReadCloser, error) { return c.Env.Files().Open(name) }
		if !info.Mode().IsRegular() {
			return fileplan.Content{}, fmt.Errorf("%s is not a regular file", name)
		} else if info.Size() > maxInMemory && !fileplan.StartsAsVault(open) {
			return fileplan.Streamed(open)
		}
		data, err := c.Env.ReadFile(name)
		return fileplan.ContentOf(data), err
	})
}

func (s *sourceCache) planCopy(ctx context.Context, c *module.Call) (module.Plan, error) {
	how, src := fileplan.WritingOf(c.Args), c.Args.String("src")
	if given := c.Args["content"]; c.Args.Has("content") {
		data := []byte(given.Text())
		if !given.IsScalar() {
			data = value.JSONStyle{Spaced: true, ASCII: true}.Append(nil, given, 0)
		}
		return fileplan.PlanPlacement(ctx, c, "", fileplan.ContentOf(data), how)
	}
	list := s.localTree
	if c.Args.Bool("remote_src") {
		list = remoteTree
	}
	entries, err := list(ctx, c, src)
	if err != nil {
		return module.Plan{}, err
	} else if entries[0].Kind != fs.ModeDir {
		return fileplan.PlanPlacement(ctx, c, src, entries[0].Content, entries[0].Writing(how))
	}
	dest, err := c.Host.Expand(ctx, c.Args.String("dest"))
	if !strings.HasSuffix(src, "/") {
		dest = fileplan.Child(dest, path.Base(src))
	}
	var plan module.Plan
	plan.SetText("dest", dest)
	plan.SetText("path", dest)
	err = cmp.Or(err, fileplan.PlanTree(ctx, c, &plan, dest, entries, how, fileplan.ModeText(c.Args["directory_mode"])))
	return plan, err
}

func (s *sourceCache) localTree(_ context.Context, c *module.Call, src string) (entries []fileplan.TreeEntry, err error) {
	const maxDepth = 64
	var add func(file, name string) error
	add = func(file, name string) error {
		info, err := c.Env.Files().Stat(file)
		if err != nil {
			return err
		} else if strings.Count(name, "/") > maxDepth {
			return fmt.Errorf("%s is nested more than %d deep; a link may lead back up", src, maxDepth)
		}
		entry := fileplan.TreeEntry{Name: name, Kind: info.Mode().Type(), Mode: uint32(info.Mode().Perm())}
		if !info.IsDir() {
			entry.Content, err = s.content(c, file, info)
			entries = append(entries, entry)
			return err
		}
		entries = append(entries, entry)
		children, err := c.Env.Files().ReadDir(file)
		for i := 0; i < len(children) && err == nil; i++ {
			err = add(fileplan.Child(file, children[i].Name()), path.Join(name, children[i].Name()))
		}
		return err
	}
	root, err := c.Env.FindFile(src)
	if err == nil {
		err = add(root, "")
	}
	return entries, err
}

func remoteTree(ctx context.Context, c *module.Call, src string) (entries []fileplan.TreeEntry, err error) {
	root, err := fileplan.Locate(ctx, c, src, true)
	if err != nil || !root.Exists {
		return nil, cmp.Or(err, module.Missingf("%s does not exist on the host", src))
	}
	var sums []module.Probe
	add := func(at fileplan.Target) (bool, error) {
		name := strings.TrimPrefix(strings.TrimPrefix(at.Path, root.Path), "/")
		entries = append(entries, fileplan.TreeEntry{
			Name: name, Kind: at.Type, Mode: at.Mode, Link: at.Target, Content: fileplan.Content{OnHost: at.Path, Size: at.Size},
		})
		sums = append(sums, module.Sum(at.Path, "sha256"))
		return true, nil
	}
	_, _ = add(root)
	if root.IsDir() {
		err = fileplan.Walk(ctx, c, root.Path, add)
	} else {
		entries[0].Content.SHA1, err = c.ReadText(ctx, module.Sum(root.Path, "sha1"))
	}
	err = cmp.Or(err, c.Host.Prefetch(ctx, sums...))
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i].Content.SHA256, err = c.ReadText(ctx, sums[i])
		if entries[i].Kind == 0 && entries[i].Content.SHA256 == "" {
			err = cmp.Or(err, fmt.Errorf("cannot read %s on the host", sums[i].Subject))
		}
	}
	return entries, err
}
