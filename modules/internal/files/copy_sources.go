package files

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func decryptArg() module.Arg {
	return module.OptionalFlag("decrypt", "With false, a file that is encrypted with Ansible Vault is taken as it is.")
}

func decrypts(a module.Args) bool { return !a.Has("decrypt") || a.Bool("decrypt") }

// sourceEntry is a file, folder or link to copy or unpack, named from the top of its tree.
type sourceEntry struct {
	name, link   string
	kind         fs.FileMode
	mode         uint32
	mtime        int64
	content      fileplan.Content
	owner, group tarAccount
	// implied is a folder that an archive has no entry for.
	implied bool
}

// sourceCache reads each file on the control machine once, however many hosts get it.
type sourceCache struct {
	files once.Map[string, fileplan.Content]
}

const maxInMemory = 128 << 10

func (s *sourceCache) content(c *module.Call, name string, info fs.FileInfo) (fileplan.Content, error) {
	return s.files.Get(fmt.Sprint(name, info.Size(), info.ModTime().UnixNano(), decrypts(c.Args)), func() (fileplan.Content, error) {
		open := func() (io.ReadCloser, error) { return c.Env.Files().Open(name) }
		if !info.Mode().IsRegular() {
			return fileplan.Content{}, fmt.Errorf("%s is not a regular file", name)
		}
		if !decrypts(c.Args) || info.Size() > maxInMemory && !fileplan.StartsAsVault(open) {
			return fileplan.Streamed(open)
		}
		data, err := c.Env.ReadFile(name)
		return fileplan.ContentOf(data), err
	})
}

func (s *sourceCache) localTree(c *module.Call) ([]sourceEntry, error) {
	root, err := c.Env.FindFile(c.Args.String("src"))
	if err != nil {
		return nil, err
	}
	return s.localEntries(c, root, "", nil)
}

// localEntries lists a file of the control machine under a name, and all that is below it. above is the folders that it is in.
func (s *sourceCache) localEntries(c *module.Call, file, name string, above []fs.FileInfo) ([]sourceEntry, error) {
	info, err := c.Env.Files().Stat(file)
	// As in Ansible, a link that leads nowhere, or back to a folder that is being copied, stays a link.
	leadsBack := slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) })
	follows := !c.Args.Has("local_follow") || c.Args.Bool("local_follow")
	staysLink := name != "" && (!follows || err != nil || leadsBack)
	if link, notLink := os.Readlink(file); notLink == nil && staysLink {
		return []sourceEntry{{name: name, kind: fs.ModeSymlink, link: link}}, nil
	}
	if err != nil {
		return nil, err
	}
	entries := []sourceEntry{{name: name, kind: info.Mode().Type(), mode: modeBits(info.Mode())}}
	if !info.IsDir() {
		entries[0].content, err = s.content(c, file, info)
		return entries, err
	}
	children, err := c.Env.Files().ReadDir(file)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		below, err := s.localEntries(c, fileplan.Child(file, child.Name()), path.Join(name, child.Name()), append(above, info))
		if err != nil {
			return nil, err
		}
		entries = append(entries, below...)
	}
	return entries, nil
}

func modeBits(mode fs.FileMode) uint32 {
	bits := uint32(mode.Perm())
	for i, special := range []fs.FileMode{fs.ModeSticky, fs.ModeSetgid, fs.ModeSetuid} {
		if mode&special != 0 {
			bits |= 0o1000 << i
		}
	}
	return bits
}

func remoteTree(ctx context.Context, c *module.Call) ([]sourceEntry, error) {
	root, err := fileplan.Locate(ctx, c, c.Args.String("src"), true)
	if err != nil {
		return nil, err
	}
	if !root.Exists {
		return nil, module.Missingf("%s does not exist on the host", c.Args.String("src"))
	}
	entries := []sourceEntry{remoteEntry("", root)}
	if !root.IsDir() {
		return entries, addAllSums(ctx, c, &entries[0])
	}
	follow := c.Args.Bool("local_follow")
	err = fileplan.Walk(ctx, c, root, follow, func(at fileplan.Target) (bool, error) {
		name := strings.TrimPrefix(strings.TrimPrefix(at.Path, root.Path), "/")
		end, err := fileplan.Locate(ctx, c, at.Path, follow)
		if end.Exists {
			at = end
		}
		entries = append(entries, remoteEntry(name, at))
		return true, err
	})
	if err != nil {
		return nil, err
	}
	return entries, addSHA256(ctx, c, entries)
}

func remoteEntry(name string, at fileplan.Target) sourceEntry {
	content := fileplan.Content{OnHost: at.Path, Size: at.Size}
	return sourceEntry{name: name, kind: at.Type, mode: at.Mode, mtime: at.MTime, link: at.Target, content: content}
}

// addAllSums is for a single file, whose checksums are in the result.
func addAllSums(ctx context.Context, c *module.Call, entry *sourceEntry) (err error) {
	name := entry.content.OnHost
	if err := c.Host.Prefetch(ctx, module.Sum(name, "sha256"), module.Sum(name, "sha1"), module.Sum(name, "md5")); err != nil {
		return err
	}
	entry.content.MD5, _ = c.ReadText(ctx, module.Sum(name, "md5")) // A host in FIPS mode has none.
	entry.content.SHA1, err = c.ReadText(ctx, module.Sum(name, "sha1"))
	if err != nil {
		return err
	}
	return entry.readSHA256(ctx, c)
}

func addSHA256(ctx context.Context, c *module.Call, entries []sourceEntry) error {
	var sums []module.Probe
	for _, entry := range entries {
		sums = append(sums, module.Sum(entry.content.OnHost, "sha256"))
	}
	if err := c.Host.Prefetch(ctx, sums...); err != nil {
		return err
	}
	for i := range entries {
		if err := entries[i].readSHA256(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func (e *sourceEntry) readSHA256(ctx context.Context, c *module.Call) (err error) {
	e.content.SHA256, err = c.ReadText(ctx, module.Sum(e.content.OnHost, "sha256"))
	if err == nil && e.kind == 0 && e.content.SHA256 == "" {
		return fmt.Errorf("cannot read %s on the host", e.content.OnHost)
	}
	return err
}
