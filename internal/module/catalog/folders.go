package catalog

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

// library lists the modules in a folder and those within it. A Python file beats another of the same name.
func (c *Catalog) library(dir string) map[string]string {
	files, _ := c.libraries.Get(dir, func() (map[string]string, error) {
		const maxDepth = 2
		files := map[string]string{}
		ignored := []string{".pyc", ".pyo", ".swp", ".bak", ".rpm", ".md", ".txt", ".rst", ".yml", ".yaml", ".ini"}
		return files, fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, err error) error {
			extension := path.Ext(file)
			name := strings.TrimPrefix(strings.TrimSuffix(path.Base(file), extension), "_")
			switch {
			case err != nil:
			case entry.IsDir() && strings.Count(file, "/") >= maxDepth:
				return fs.SkipDir
			case entry.IsDir() || slices.Contains(ignored, extension) || strings.HasSuffix(file, "~"):
			case files[name] == "" || extension == ".py" && (path.Ext(files[name]) != ".py" || path.Dir(file) == "."):
				files[name] = filepath.Join(dir, file)
			}
			return nil
		})
	})
	return files
}

// collection returns the folder of a collection, or "". Those that came with the package ansible are looked at last.
func (q *query) collection(name string) string {
	among := func(paths []string) string {
		for _, dir := range paths {
			dir = strings.TrimSuffix(filepath.Clean(dir), "/ansible_collections")
			if dir = filepath.Join(dir, "ansible_collections", strings.Replace(name, ".", "/", 1)); exists(dir) {
				return dir
			}
		}
		return ""
	}
	if dir := among(append(q.below("collections"), q.CollectionPaths...)); dir != "" {
		return dir
	} else if core, err := q.loader.Core(); err == nil {
		return among(core.SitePackages)
	}
	return ""
}

func (q *query) inCore(name string) (*module.Module, error) {
	core, err := q.loader.Core()
	if err != nil {
		return nil, fmt.Errorf("%w. Ansible's own modules were not searched: %s", ErrUnknown, err.Error())
	}
	if plugin := filepath.Join(core.Dir, "plugins", "action", name+".py"); exists(plugin) {
		return nil, needsPlugin(name, plugin)
	} else if file := filepath.Join(core.Dir, "modules", name+".py"); exists(file) {
		return q.load(name, "ansible.modules."+name, file)
	}
	return q.routed(name, name, filepath.Join(core.Dir, "config", "ansible_builtin_runtime.yml"))
}

func (q *query) inCollection(name string) (*module.Module, error) {
	parts := strings.SplitN(name, ".", 3)
	if len(parts) < 3 {
		return nil, ErrUnknown
	}
	collection, short := parts[0]+"."+parts[1], parts[2]
	dir := q.collection(collection)
	if dir == "" {
		return nil, fmt.Errorf("%w. The collection %s is not installed", ErrUnknown, collection)
	}
	if m, err := q.routed(name, short, filepath.Join(dir, "meta", "runtime.yml")); !errors.Is(err, ErrUnknown) {
		return m, err
	}
	inside := strings.ReplaceAll(short, ".", "/")
	if plugin := filepath.Join(dir, "plugins", "action", inside+".py"); exists(plugin) {
		return nil, needsPlugin(name, plugin)
	} else if file := q.library(filepath.Join(dir, "plugins", "modules", path.Dir(inside)))[path.Base(inside)]; file != "" {
		return q.load(name, "ansible_collections."+collection+".plugins.modules."+short, file)
	}
	return nil, ErrUnknown
}

// routed follows what a runtime.yml says of a module that has moved, has gone, or shares an action plug-in.
func (q *query) routed(name, short, file string) (*module.Module, error) {
	const maxRedirects = 20
	routing, err := q.routings.Get(file, func() (value.Value, error) {
		text, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			return value.Null(), nil
		}
		node, problems := value.ParseYAML(file, text)
		if err = cmp.Or(err, problems.Err()); err != nil {
			return value.Null(), err
		}
		return node.Raw().Field("plugin_routing"), nil
	})
	route, action := routing.Field("modules").Field(short), routing.Field("action").Field(short).Field("redirect").AsString()
	to := route.Field("redirect").AsString()
	switch plugin := cmp.Or(route.Field("action_plugin").AsString(), action); {
	case err != nil:
		return nil, err
	case route.Field("tombstone").IsMap():
		return nil, fmt.Errorf("the module %s has been removed. %s", name, route.Field("tombstone").Field("warning_text").AsString())
	case to == "" && plugin != "":
		return nil, needsPlugin(name, plugin)
	case to == "":
		return nil, ErrUnknown
	case q.redirects == maxRedirects:
		return nil, fmt.Errorf("%s sends the module %s round in a circle", file, name)
	}
	q.redirects++
	m, err := q.qualified(to)
	if errors.Is(err, ErrUnknown) {
		err = module.Lackingf("the module %s is now %s, which is not installed", name, to)
	}
	return m, err
}
