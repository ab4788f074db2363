package modules

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

func (builtin) Copy() *Module {
	sources := &sourceCache{}
	return &Module{
		Name:    "copy",
		Summary: "Puts a file, a folder or some text on the host.",
		Args: slices.Concat([]Arg{
			pathArg("src", `A file or folder, looked for in files/. A folder that ends in "/" stands for what is in it.`),
			anything("content", "The text itself. A list or map is written as JSON."),
			pathArg("dest", `Where it goes. A folder that ends in "/" is made if need be.`).required(),
			flag("remote_src", false, "src is on the host."),
			flag("force", true, "Replace a file whose content differs."),
			flag("follow", false, "If dest is a link, write to the file that it points to."),
			modeArg("directory_mode", "The mode of the folders that are made."),
		}, attributeArgs(), safetyArgs()),
		OneOf:   []string{"src", "content"},
		Results: placementResults(),
		Check:   checkSource,
		Probes:  func(c *Call) []Probe { return contentProbes(c.Args.String("dest")) },
		Plan:    sources.planCopy,
	}
}

func checkSource(c *Call) (err error) {
	if c.Args.Has("src") && !c.Args.Bool("remote_src") {
		_, err = c.Env.FindFile(c.Args.String("src"))
	}
	return err
}

// sourceCache reads each file on the control machine once, however many hosts get it.
type sourceCache struct{ files once.Map[string, content] }

const maxInMemory = 128 << 10

func (s *sourceCache) content(c *Call, name string, info fs.FileInfo) (content, error) {
	return s.files.Get(fmt.Sprint(name, info.Size(), info.ModTime().UnixNano()), func() (content, error) {
		open := func() (io.ReadCloser, error) { return c.builtinEnv().Files().Open(name) }
		if !info.Mode().IsRegular() {
			return content{}, fmt.Errorf("%s is not a regular file", name)
		} else if info.Size() > maxInMemory && !startsAsVault(open) {
			return streamed(open)
		}
		data, err := c.Env.ReadFile(name)
		return contentOf(data), err
	})
}

func startsAsVault(open func() (io.ReadCloser, error)) bool {
	file, err := open()
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 32))
	return vault.IsEncrypted(start)
}

func (s *sourceCache) planCopy(ctx context.Context, c *Call) (Plan, error) {
	how, src := c.Args.writing(), c.Args.String("src")
	if given := c.Args["content"]; c.Args.Has("content") {
		data := []byte(value.Text(given))
		if !given.Type().IsPrimitiveType() {
			data = value.JSONStyle{Spaced: true, ASCII: true}.Append(nil, given, 0)
		}
		return c.planPlacement(ctx, "", contentOf(data), how)
	}
	list := s.localTree
	if c.Args.Bool("remote_src") {
		list = remoteTree
	}
	entries, err := list(ctx, c, src)
	if err != nil {
		return Plan{}, err
	} else if entries[0].kind != fs.ModeDir {
		return c.planPlacement(ctx, src, entries[0].content, entries[0].writing(how))
	}
	dest, err := c.Host.Expand(ctx, c.Args.String("dest"))
	if !strings.HasSuffix(src, "/") {
		dest = child(dest, path.Base(src))
	}
	var plan Plan
	plan.setText("dest", dest)
	plan.setText("path", dest)
	err = cmp.Or(err, c.planTree(ctx, &plan, dest, entries, how, modeText(c.Args["directory_mode"])))
	return plan, err
}

func (s *sourceCache) localTree(_ context.Context, c *Call, src string) (entries []treeEntry, err error) {
	const maxDepth = 64
	var add func(file, name string) error
	add = func(file, name string) error {
		info, err := c.builtinEnv().Files().Stat(file)
		if err != nil {
			return err
		} else if strings.Count(name, "/") > maxDepth {
			return fmt.Errorf("%s is nested more than %d deep; a link may lead back up", src, maxDepth)
		}
		entry := treeEntry{name: name, kind: info.Mode().Type(), mode: uint32(info.Mode().Perm())}
		if !info.IsDir() {
			entry.content, err = s.content(c, file, info)
			entries = append(entries, entry)
			return err
		}
		entries = append(entries, entry)
		children, err := c.builtinEnv().Files().ReadDir(file)
		for i := 0; i < len(children) && err == nil; i++ {
			err = add(child(file, children[i].Name()), path.Join(name, children[i].Name()))
		}
		return err
	}
	root, err := c.Env.FindFile(src)
	if err == nil {
		err = add(root, "")
	}
	return entries, err
}

func remoteTree(ctx context.Context, c *Call, src string) (entries []treeEntry, err error) {
	root, err := c.locate(ctx, src, true)
	if err != nil || !root.Exists {
		return nil, cmp.Or(err, missingf("%s does not exist on the host", src))
	}
	var sums []Probe
	add := func(at target) (bool, error) {
		name := strings.TrimPrefix(strings.TrimPrefix(at.path, root.path), "/")
		entries = append(entries, treeEntry{
			name: name, kind: at.Type, mode: at.Mode, link: at.Target, content: content{onHost: at.path, size: at.Size},
		})
		sums = append(sums, sumProbe(at.path, "sha256"))
		return true, nil
	}
	_, _ = add(root)
	if root.IsDir() {
		err = c.walk(ctx, root.path, add)
	} else {
		entries[0].content.sha1, err = c.read(ctx, sumProbe(root.path, "sha1"))
	}
	err = cmp.Or(err, c.Host.Prefetch(ctx, sums...))
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i].content.sha256, err = c.read(ctx, sums[i])
		if entries[i].kind == 0 && entries[i].content.sha256 == "" {
			err = cmp.Or(err, fmt.Errorf("cannot read %s on the host", sums[i].Subject))
		}
	}
	return entries, err
}
