package content

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

var collectionPlugins = regexp.MustCompile(`^.*/ansible_collections/[^/]+/[^/]+/plugins/`)

// NoteInUse hears of the file of a plug-in or a module that the run may execute, or of a folder with such Python.
func (x *Index) NoteInUse(names ...string) {
	for _, name := range names {
		x.inUse.Store(name, true)
		if plugins := collectionPlugins.FindString(name); plugins != "" {
			x.inUse.Store(plugins+"module_utils", true)
			x.inUse.Store(plugins+"plugin_utils", true)
		}
	}
}

// CodeInUse lists those files, and the ones that their collections share among plug-ins. It leaves out ansible-core's own.
func (x *Index) CodeInUse() (files []string) {
	for key := range x.inUse.Range {
		name := key.(string)
		if core, err := x.Core(); err == nil && strings.HasPrefix(name, core.Dir+"/") {
			continue
		}
		if x.IsFile(name) {
			files = append(files, name)
		} else {
			files = append(files, pythonBelow(name)...)
		}
	}
	return files
}

func pythonBelow(dir string) (files []string) {
	// The walk passes over what it cannot read, so it has no error.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, _ fs.DirEntry, _ error) error {
		if path.Ext(file) == ".py" {
			files = append(files, filepath.Join(dir, file))
		}
		return nil
	})
	return files
}
