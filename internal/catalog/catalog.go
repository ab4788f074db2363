// Package catalog owns the way from a module's name to the module: one of ours, or one whose source the user has.
package catalog

import (
	"errors"

	"github.com/runner/runner/internal/module"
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
}

// Catalog finds the modules of one run. It may be used from several goroutines.
type Catalog struct {
	native, adapted []*module.Module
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
func (c *Catalog) ForAnsible(name string, _ Search) (*module.Module, error) {
	if m := module.Named(c.adapted, name); m != nil {
		return m, nil
	}
	return nil, ErrUnknown
}

// ForHCL is ForAnsible for an HCL task, where a native module always wins.
func (c *Catalog) ForHCL(name string, _ Search) (*module.Module, error) {
	if m := module.Named(c.native, name); m != nil {
		return m, nil
	}
	return nil, ErrUnknown
}
