package lookups

import (
	"fmt"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// fileTree lists all that is below some folders. Of two entries with one path, that of the earlier folder counts.
func fileTree(c Controller) *python.Function {
	return python.Define("*terms exclude=", func(a *python.Args) (value.Value, error) {
		t := tree{seen: map[string]bool{}}
		if a.Flag("exclude") {
			t.exclude = python.Must(pyre.Compile(a.Text("exclude"), pyre.AtStart))
		}
		for _, term := range a.Rest {
			t.root = treeRoot(c, textOf(term))
			if err := t.walk(""); err != nil {
				return value.Null(), err
			}
		}
		return value.List(t.entries...), nil
	})
}

// treeRoot searches only for the folder that the term is in, and keeps a slash at its end, as Ansible does.
func treeRoot(c Controller, term string) string {
	parent, name := filepath.Split(term)
	found := parent
	for _, dir := range treeDirs(c) {
		found = source.Join(dir, parent)
		if _, err := c.Files().Stat(found); err == nil {
			break
		}
	}
	return strings.TrimSuffix(python.Must(filepath.Abs(found)), "/") + "/" + name
}

// treeDirs is not the usual search path: the folder of the task's own file is not in it.
func treeDirs(c Controller) []string {
	playbook := playbookDir(c)
	dirs := []string{source.Join(playbook, "files"), playbook}
	if role := c.Get("role_path"); role.IsString() {
		dir := role.AsString()
		return append([]string{source.Join(dir, "files"), source.Join(dir, "tasks"), dir}, dirs...)
	}
	return dirs
}

type tree struct {
	root    string
	exclude *pyre.Pattern
	seen    map[string]bool
	entries []value.Value
}

// walk lists a folder's own folders, then its files, and then what is in those folders. One that cannot be read is empty.
func (t *tree) walk(dir string) error {
	listed, _ := os.ReadDir(filepath.Join(t.root, dir))
	var folders, files, inner []string
	for _, entry := range listed {
		if t.exclude != nil && python.Must(t.exclude.Search(entry.Name())) != nil {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if target, err := os.Stat(filepath.Join(t.root, path)); err == nil && target.IsDir() {
			folders = append(folders, path)
		} else {
			files = append(files, path)
		}
		if entry.IsDir() {
			inner = append(inner, path)
		}
	}
	for _, path := range slices.Concat(folders, files) {
		t.add(path)
	}
	if len(t.entries) > value.MaxValues {
		return python.ErrTooLarge
	}
	for _, path := range inner {
		if err := t.walk(path); err != nil {
			return err
		}
	}
	return nil
}

// add passes over sockets, devices and the like.
func (t *tree) add(path string) {
	name := filepath.Join(t.root, path)
	var stat unix.Stat_t
	if t.seen[path] || unix.Lstat(name, &stat) != nil {
		return
	}
	var entry value.MapBuilder
	entry.Set("root", value.String(t.root))
	entry.Set("path", value.String(path))
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFLNK:
		entry.Set("state", value.String("link"))
		entry.Set("src", value.String(python.Must(os.Readlink(name))))
	case unix.S_IFDIR:
		entry.Set("state", value.String("directory"))
	case unix.S_IFREG:
		entry.Set("state", value.String("file"))
		entry.Set("src", value.String(name))
	default:
		return
	}
	addStat(&entry, &stat)
	t.seen[path] = true
	t.entries = append(t.entries, entry.Value())
}

func addStat(entry *value.MapBuilder, stat *unix.Stat_t) {
	seconds := func(at unix.Timespec) value.Value { return value.Float(float64(at.Sec) + float64(at.Nsec)*1e-9) }
	entry.Set("uid", value.Int(stat.Uid))
	entry.Set("gid", value.Int(stat.Gid))
	entry.Set("owner", value.Int(stat.Uid))
	if owner, err := user.LookupId(fmt.Sprint(stat.Uid)); err == nil {
		entry.Set("owner", value.String(owner.Username))
	}
	entry.Set("group", value.Int(stat.Gid))
	if group, err := user.LookupGroupId(fmt.Sprint(stat.Gid)); err == nil {
		entry.Set("group", value.String(group.Name))
	}
	entry.Set("mode", value.String(fmt.Sprintf("0%03o", stat.Mode&0o7777)))
	entry.Set("size", value.Int(stat.Size))
	entry.Set("mtime", seconds(stat.Mtim))
	entry.Set("ctime", seconds(stat.Ctim))
}
