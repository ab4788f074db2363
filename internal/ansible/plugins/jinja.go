package plugins

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// Own implements jinja.Plugins. Only Python can tell which filters and tests a file has, while a lookup has the name of its file.
func (p *Python) Own(kindName, name string) (jinja.Plugin, error) {
	kind := content.Kind(kindName)
	dirs := p.dirs(kind)
	name = strings.TrimPrefix(name, content.Legacy+".")
	if len(dirs) == 0 || strings.Contains(name, ".") {
		return nil, nil
	}
	found, err := p.currentPlaces().own.Get(search{kind, name}, func() (*plugin, error) { return p.own(kind, name, dirs) })
	if found == nil {
		return nil, err
	}
	return found, nil
}

func (p *Python) own(kind content.Kind, name string, dirs []string) (*plugin, error) {
	likely := p.mayDefine(kind)
	if kind == content.Lookup {
		likely = p.Content.PluginIn(dirs, name)
	}
	if likely == "" {
		return nil, nil
	}
	if _, err := p.Content.Core(); err != nil {
		return nil, fmt.Errorf("only Ansible can tell whether %s has the %s %q, and %w", likely, kind, name, err)
	}
	found, err := p.find(kind, name, likely)
	switch {
	case err != nil:
		return nil, err
	case found == nil:
		// One of ours that Ansible lacks must not answer for it.
		return nil, p.skippedIn(search{kind, name}, spellings(dirs)...)
	case found.inCore || !slices.ContainsFunc(spellings(dirs), func(dir string) bool { return strings.HasPrefix(found.file, dir) }):
		return nil, nil
	}
	p.used.Store(true)
	return found, nil
}

// spellings has each folder with and without its links resolved, since Ansible resolves only some.
func spellings(dirs []string) (all []string) {
	for _, dir := range dirs {
		all = append(all, dir+"/")
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			all = append(all, resolved+"/")
		}
	}
	return all
}

// Installed implements jinja.Plugins.
func (p *Python) Installed(kind, name string) (jinja.Plugin, error) {
	found, err := p.installed(content.Kind(kind), name)
	if found == nil {
		return nil, err
	}
	p.used.Store(true)
	return found, nil
}

// Call implements jinja.Plugin.
func (p *plugin) Call(scope jinja.Scope, args []value.Value, named value.Value) (value.Value, error) {
	c := &call{plugin: p}
	result, err := c.run(scope.Context(), map[string]value.Value{
		"args": value.List(args...), "named": named, "variables": value.LazyMap(variables{scope}), "dir": playbookDir(scope),
	})
	if err != nil {
		return value.Null(), err
	}
	return scope.Derive(result, slices.Concat(args, named.Values(), c.inputs)...), nil
}

// playbookDir is where Ansible's loader starts a relative path.
func playbookDir(scope jinja.Scope) value.Value {
	dir, err := scope.Variable("playbook_dir")
	if err != nil || !dir.IsString() {
		return value.String(".")
	}
	return dir
}

// variables is all that a task sees, as a lazy map.
type variables struct{ scope jinja.Scope }

func (v variables) Keys() []string { return v.scope.Names() }

func (v variables) Definition(name string) *value.Node { return v.scope.Definition(name) }

func (v variables) Get(name string) (value.Value, error) {
	found, _, err := v.scope.Read(name)
	if err == nil || value.IsUnset(err, name) {
		return found, err
	}
	return python.UsableParts(v.scope, name, err), nil
}
