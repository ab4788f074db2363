// Package catalog owns the way from a module's name to the module: one of ours, or one whose source the user has.
package catalog

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/external"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// ErrUnknown says that nothing has the name.
var ErrUnknown = errors.New("unknown module")

// Search says where a task's module may be. Folders that do not exist are passed over.
type Search struct {
	// Roots may hold library/, module_utils/ and action_plugins/: the folders of the roles and of the playbook, nearest first.
	Roots []string
	// Library and ModuleUtils are Ansible's settings of those names.
	Library, ModuleUtils []string
	// CollectionPaths each hold ansible_collections/.
	CollectionPaths []string
	// Collections is the keyword of that name, after the role's own collection.
	Collections []string
	// Interpreter is the setting interpreter_python.
	Interpreter string
}

// Catalog finds the modules of one run. It may be used from several goroutines.
type Catalog struct {
	native, adapted []*module.Module
	loader          external.Loader
	loaded          once.Map[string, *module.Module]
	// libraries has the files of each folder by module name, and routings each runtime.yml's plugin_routing.
	libraries once.Map[string, map[string]string]
	routings  once.Map[string, value.Value]
}

// New returns a catalog of the native modules, and of whatever a Search finds.
func New(native []*module.Module) *Catalog {
	c := &Catalog{native: native}
	for _, m := range native {
		c.adapted = append(c.adapted, m.ForAnsible())
	}
	return c
}

// ForAnsible finds the module of a YAML task. Any error but ErrUnknown says why a module that is there cannot run.
func (c *Catalog) ForAnsible(name string, in Search) (*module.Module, error) {
	return (&query{Catalog: c, Search: in, forAnsible: true}).find(name)
}

// ForHCL is ForAnsible for an HCL task, where a native module always wins.
func (c *Catalog) ForHCL(name string, in Search) (*module.Module, error) {
	if m := module.Named(c.native, name); m != nil {
		return m, nil
	}
	return (&query{Catalog: c, Search: in}).find(name)
}

// query is one search. Each of its steps gives ErrUnknown to pass the name on to the next.
type query struct {
	*Catalog
	Search
	forAnsible bool
	redirects  int
}

// find goes in Ansible's order: the task's collections, the user's folders, and then what is built in.
func (q *query) find(name string) (*module.Module, error) {
	if !moduleName.MatchString(name) {
		return nil, ErrUnknown
	} else if strings.Count(name, ".") >= 2 {
		return q.qualified(name)
	}
	for _, collection := range q.Collections {
		if m, err := q.qualified(collection + "." + name); !errors.Is(err, ErrUnknown) {
			return m, err
		}
	}
	return q.legacy(name)
}

var moduleName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

func (q *query) ours(name string) *module.Module {
	if q.forAnsible {
		return module.Named(q.adapted, name)
	}
	return module.Named(q.native, name)
}

func (q *query) qualified(name string) (*module.Module, error) {
	if short, ok := strings.CutPrefix(name, "ansible.legacy."); ok {
		return q.legacy(short)
	} else if m := q.ours(name); m != nil {
		return m, nil
	} else if short, ok := strings.CutPrefix(name, "ansible.builtin."); ok {
		return q.inCore(short)
	}
	return q.inCollection(name)
}

func (q *query) legacy(name string) (*module.Module, error) {
	for _, root := range q.Roots {
		if file := q.library(filepath.Join(root, "action_plugins"))[name]; file != "" {
			return nil, needsPlugin(name, file)
		}
	}
	for _, dir := range append(q.below("library"), q.Library...) {
		if file := q.library(dir)[name]; file != "" {
			return q.load(name, "ansible.modules."+name, file)
		}
	}
	return q.qualified("ansible.builtin." + name)
}

func (q *query) below(name string) (dirs []string) {
	for _, root := range q.Roots {
		dirs = append(dirs, filepath.Join(root, name))
	}
	return dirs
}

func needsPlugin(name, file string) error {
	return module.Lackingf("%s needs the action plug-in %s, which is Python that runs inside Ansible", name, file)
}

func (q *query) load(name, importedAs, file string) (*module.Module, error) {
	from := external.Source{
		Name: name, Import: importedAs, File: file, ModuleUtils: append(q.below("module_utils"), q.ModuleUtils...),
		Collection: q.collection, Interpreter: q.Interpreter,
	}
	from.ModuleUtils = slices.DeleteFunc(from.ModuleUtils, func(dir string) bool { return !exists(dir) })
	return q.loaded.Get(fmt.Sprint(name, file, from.ModuleUtils, q.forAnsible), func() (*module.Module, error) {
		m, err := q.loader.Load(from)
		if err == nil && q.forAnsible {
			m = m.ForAnsible()
		}
		return m, err
	})
}
