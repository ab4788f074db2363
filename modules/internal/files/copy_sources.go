package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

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
	// file is the file of the control machine whose content and mode are yet to be read.
	file string
	// implied is a folder that an archive has no entry for.
	implied bool
}

// localTree reads a single file at once, and leaves those of a folder to readAll.
func (s *sourceCache) localTree(c *module.Call) ([]sourceEntry, error) {
	root, err := c.Env.FindFile(c.Args.String("src"))
	if err != nil {
		return nil, err
	}
	entries, err := appendLocal(nil, c, root, "", nil)
	if err == nil && entries[0].kind != fs.ModeDir {
		err = s.read(c, &entries[0], fileplan.AllSums)
	}
	return entries, err
}

// appendLocal lists a file of the control machine under a name, and all that is below it. above is the folders that it is in.
func appendLocal(entries []sourceEntry, c *module.Call, file, name string, above []fs.FileInfo) ([]sourceEntry, error) {
	info, err := c.Env.Files().Stat(file)
	// As in Ansible, a link that leads nowhere, or back to a folder that is being copied, stays a link.
	leadsBack := slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) })
	follows := !c.Args.Has("local_follow") || c.Args.Bool("local_follow")
	if staysLink := name != "" && (!follows || err != nil || leadsBack); staysLink {
		if link, notLink := os.Readlink(file); notLink == nil {
			return append(entries, sourceEntry{name: name, kind: fs.ModeSymlink, link: link}), nil
		}
	}
	if err != nil {
		return nil, err
	}
	entry := sourceEntry{name: name, kind: info.Mode().Type(), mode: modeBits(info.Mode())}
	if !info.IsDir() {
		entry.file = file
		return append(entries, entry), nil
	}
	entries = append(entries, entry)
	children, err := c.Env.Files().ReadDir(file)
	for i := 0; i < len(children) && err == nil; i++ {
		child := sourceEntry{name: path.Join(name, children[i].Name()), file: fileplan.Child(file, children[i].Name())}
		if children[i].Type().IsRegular() {
			entries = append(entries, child)
			continue
		}
		entries, err = appendLocal(entries, c, child.file, child.name, append(above, info))
	}
	return entries, err
}

// readAll fills in the content and mode of the entries that are files of the control machine.
func (s *sourceCache) readAll(ctx context.Context, c *module.Call, entries []sourceEntry) (err error) {
	for i := 0; i < len(entries) && err == nil; i++ {
		if entries[i].file != "" {
			err = s.read(c, &entries[i], fileplan.OnlySHA256)
		}
		err = cmp.Or(err, context.Cause(ctx))
	}
	return err
}

func (s *sourceCache) read(c *module.Call, entry *sourceEntry, sums fileplan.Sums) error {
	version, err := versionOf(c, entry.file)
	if err != nil {
		return err
	}
	entry.mode = version.mode
	entry.content, err = s.content(c, version, sums)
	return err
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
