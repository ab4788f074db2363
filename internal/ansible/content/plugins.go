package content

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Kind is a sort of plug-in, by its name in a collection and in runtime.yml. To Ansible, a module is a plug-in too.
type Kind string

// The kinds of plug-in.
const (
	Module    Kind = "modules"
	Action    Kind = "action"
	Filter    Kind = "filter"
	Test      Kind = "test"
	Lookup    Kind = "lookup"
	Vars      Kind = "vars"
	Inventory Kind = "inventory"
	Callback  Kind = "callback"
)

// Folder is where a role or a playbook keeps the plug-ins of this kind.
func (k Kind) Folder() string {
	if k == Module {
		return "library"
	}
	return string(k) + "_plugins"
}

// ConfiguredDirs lists the folders that the settings name for a kind.
func (x *Index) ConfiguredDirs(kind Kind) []string { return x.Settings().Plugins[string(kind)] }

// Plugin returns the file of a plug-in in the user's own folders, or "".
func (x *Index) Plugin(kind Kind, name string, in Search) string {
	return x.PluginIn(append(below(in.Roots, kind.Folder()), x.ConfiguredDirs(kind)...), name)
}

// PluginIn returns the file of a plug-in in the first of some folders that has it, or "".
func (x *Index) PluginIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if file := x.folder(dir)[name]; file != "" {
			return file
		}
	}
	return ""
}

// CollectionPlugin returns the file of a plug-in in a collection or in ansible-core, or "". It follows no Route.
func (x *Index) CollectionPlugin(kind Kind, name Name, in Search) string {
	dir := x.pluginDir(kind, name.Collection, in)
	if dir == "" {
		return ""
	}
	inside := asPath(name.Short)
	if file := filepath.Join(dir, inside+".py"); x.IsFile(file) {
		return file
	}
	if kind != Module || name.Collection == Builtin {
		return ""
	}
	return x.folder(filepath.Join(dir, path.Dir(inside)))[path.Base(inside)]
}

func (x *Index) pluginDir(kind Kind, collection string, in Search) string {
	dir := x.home(collection, in)
	switch {
	case dir == "":
		return ""
	case collection == Builtin && kind == Module:
		return filepath.Join(dir, "modules")
	}
	return filepath.Join(dir, "plugins", string(kind))
}

// home is Collection, with the folder of ansible-core for ansible.builtin.
func (x *Index) home(collection string, in Search) string {
	if collection != Builtin {
		return x.Collection(collection, in)
	}
	core, _ := x.Core() // Without one, the folder is "".
	return core.Dir
}

// folder lists the plug-ins in a folder and those within it, by name.
func (x *Index) folder(dir string) map[string]string {
	files, _ := x.folders.Get(dir, func() (map[string]string, error) { return scan(dir), nil })
	return files
}

func scan(dir string) map[string]string {
	const maxDepth = 2
	ignored := []string{".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".yml", ".yaml", ".ini"}
	files := map[string]string{}
	// The walk passes over what it cannot read, so it has no error.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
		extension := path.Ext(file)
		name := strings.TrimPrefix(strings.TrimSuffix(path.Base(file), extension), "_")
		switch {
		case err != nil:
		case entry.IsDir() && strings.Count(file, "/") >= maxDepth:
			return fs.SkipDir
		case entry.IsDir() || slices.Contains(ignored, extension) || strings.HasSuffix(file, "~"):
		case overrides(file, files[name]):
			files[name] = filepath.Join(dir, file)
		}
		return nil
	})
	return files
}

// overrides prefers a Python file to another of the same name, and one at the top to one in a subfolder.
func overrides(file, earlier string) bool {
	if earlier == "" {
		return true
	}
	return path.Ext(file) == ".py" && (path.Ext(earlier) != ".py" || path.Dir(file) == ".")
}

// HasPlugins reports whether there is Python in a folder, or in those within it.
func (x *Index) HasPlugins(dir string) bool {
	for _, file := range x.folder(dir) {
		if path.Ext(file) == ".py" && path.Base(file) != "__init__.py" {
			return true
		}
	}
	return false
}

// PythonFiles lists the plug-ins at the top of a folder.
func (x *Index) PythonFiles(dir string) (files []string) {
	entries, _ := x.Files.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".py") && entry.Name() != "__init__.py" {
			files = append(files, source.Join(dir, entry.Name()))
		}
	}
	return files
}
