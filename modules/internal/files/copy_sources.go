package files

import (
	"cmp"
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
	name, link string
	kind       fs.FileMode
	mode       uint32
	mtime      int64
	content    fileplan.Content
	// owner and group are a tar entry's: its name, and its id.
	owner, group [2]string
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
		} else if !decrypts(c.Args) || info.Size() > maxInMemory && !fileplan.StartsAsVault(open) {
			return fileplan.Streamed(open)
		}
		data, err := c.Env.ReadFile(name)
		return fileplan.ContentOf(data), err
	})
}

func (s *sourceCache) localTree(c *module.Call) (entries []sourceEntry, err error) {
	const maxDepth = 64
	follow := !c.Args.Has("local_follow") || c.Args.Bool("local_follow")
	var add func(file, name string, above []fs.FileInfo) error
	add = func(file, name string, above []fs.FileInfo) error {
		info, err := c.Env.Files().Stat(file)
		// As in Ansible, a link that leads nowhere, or back to a folder that is being copied, stays a link.
		leadsBack := c.Ansible && slices.ContainsFunc(above, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) })
		if link, notLink := os.Readlink(file); notLink == nil && name != "" && (!follow || err != nil || leadsBack) {
			entries = append(entries, sourceEntry{name: name, kind: fs.ModeSymlink, link: link})
			return nil
		} else if err != nil {
			return err
		} else if strings.Count(name, "/") > maxDepth {
			return fmt.Errorf("%s is nested more than %d deep; a link may lead back up", c.Args.String("src"), maxDepth)
		}
		entry := sourceEntry{name: name, kind: info.Mode().Type(), mode: modeBits(info.Mode())}
		if !info.IsDir() {
			entry.content, err = s.content(c, file, info)
			entries = append(entries, entry)
			return err
		}
		entries = append(entries, entry)
		children, err := c.Env.Files().ReadDir(file)
		for i := 0; i < len(children) && err == nil; i++ {
			err = add(fileplan.Child(file, children[i].Name()), path.Join(name, children[i].Name()), append(above, info))
		}
		return err
	}
	root, err := c.Env.FindFile(c.Args.String("src"))
	if err == nil {
		err = add(root, "", nil)
	}
	return entries, err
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

func remoteTree(ctx context.Context, c *module.Call) (entries []sourceEntry, err error) {
	root, err := fileplan.Locate(ctx, c, c.Args.String("src"), true)
	if err != nil || !root.Exists {
		return nil, cmp.Or(err, module.Missingf("%s does not exist on the host", c.Args.String("src")))
	}
	follow := c.Args.Bool("local_follow")
	var sums []module.Probe
	add := func(at fileplan.Target) (_ bool, err error) {
		name := strings.TrimPrefix(strings.TrimPrefix(at.Path, root.Path), "/")
		if at.IsLink() && follow {
			var end fileplan.Target
			if end, err = fileplan.Locate(ctx, c, at.Path, true); end.Exists {
				at = end
			}
		}
		entries = append(entries, sourceEntry{
			name: name, kind: at.Type, mode: at.Mode, mtime: at.MTime, link: at.Target, content: fileplan.Content{OnHost: at.Path, Size: at.Size},
		})
		sums = append(sums, module.Sum(at.Path, "sha256"))
		return true, err
	}
	if _, err = add(root); err != nil {
		return nil, err
	} else if root.IsDir() {
		err = fileplan.Walk(ctx, c, root, follow, add)
		err = cmp.Or(err, c.Host.Prefetch(ctx, sums...))
	} else if err = c.Host.Prefetch(ctx, sums[0], module.Sum(root.Path, "sha1"), module.Sum(root.Path, "md5")); err == nil {
		entries[0].content.SHA1, err = c.ReadText(ctx, module.Sum(root.Path, "sha1"))
		entries[0].content.MD5, _ = c.ReadText(ctx, module.Sum(root.Path, "md5")) // A host in FIPS mode has none.
	}
	for i := 0; i < len(entries) && err == nil; i++ {
		entries[i].content.SHA256, err = c.ReadText(ctx, sums[i])
		if entries[i].kind == 0 && entries[i].content.SHA256 == "" {
			err = cmp.Or(err, fmt.Errorf("cannot read %s on the host", sums[i].Subject))
		}
	}
	return entries, err
}
