// Package catalog owns the way from a module's name to the module: one of ours, or one whose source the user has.
package catalog

import (
	"fmt"
	"sync"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/ansible/external"
	"github.com/runner/runner/internal/ansible/plugins"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

// UnknownError says that nothing has the name.
type UnknownError struct {
	// Reason is a sentence that names what is not installed, or "".
	Reason string
}

func (e *UnknownError) Error() string {
	if e.Reason == "" {
		return "unknown module"
	}
	return fmt.Sprintf("unknown module. %s", e.Reason)
}

// Catalog finds the modules of one run. It may be used from several goroutines.
type Catalog struct {
	// Content is the index in which it looks for the user's modules.
	Content *content.Index
	// Plugins runs the user's Python plug-ins, the actions among which are modules to a task.
	Plugins *plugins.Python

	native, adapted []*module.Module
	loader          external.Loader
	loaded          once.Map[string, *module.Module]
}

// New returns a catalog of the native modules, and of the user's. It calls settings only once it looks for one of those.
func New(native []*module.Module, files *source.Files, settings func() *config.Settings) *Catalog {
	c := &Catalog{native: native}
	core := sync.OnceValues(func() (content.Core, error) { return content.FindCore(c.Plugins.Context()) })
	c.Content = &content.Index{Files: files, Settings: settings, Core: core}
	c.Plugins = &plugins.Python{Content: c.Content}
	for _, m := range native {
		c.adapted = append(c.adapted, m.ForAnsible())
	}
	return c
}

// ForAnsible finds the module of a YAML task. Any error but an UnknownError says why a module that is there cannot run.
func (c *Catalog) ForAnsible(name string, in content.Search) (*module.Module, error) {
	return (&query{Catalog: c, in: in, forAnsible: true}).find(name)
}

// ForHCL is ForAnsible for an HCL task, where a native module always wins.
func (c *Catalog) ForHCL(name string, in content.Search) (*module.Module, error) {
	if m := module.Named(c.native, name); m != nil {
		return m, nil
	}
	return (&query{Catalog: c, in: in}).find(name)
}
