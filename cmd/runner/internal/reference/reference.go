// Package reference writes the documentation of modules, roles, commands and the languages' words, from their declarations.
package reference

import (
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook/hclplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/vault"
	"github.com/runner/runner/modules/builtin"
)

// Library is the modules and roles that can be described.
type Library struct {
	loader *hclplaybook.Loader
	dirs   []string
	// variables holds those of each role that has been read, by its folder.
	variables map[string][]*eval.Variable
}

// New finds the built-in roles, and those in roles/ and rolesPath.
func New(modules []*module.Module, rolesPath []string) *Library {
	loader := &hclplaybook.Loader{
		Env: eval.NewEnv(source.NewFiles(runner.Builtin()), &vault.Keyring{}), Modules: modules, RolesPath: rolesPath,
	}
	loader.Env.Extend(builtin.Extensions())
	return &Library{loader, loader.RoleDirs("."), map[string][]*eval.Variable{}}
}

// Modules lists the modules by name.
func (l *Library) Modules() (names []string) {
	for _, m := range l.loader.Modules {
		names = append(names, m.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// Entry is a module, a role, or a list of the languages' words.
type Entry struct {
	Name, Summary, Footer string
	Items                 []Item

	// A list has no defaults, and column says what its items' Type holds.
	isList bool
	column string
}

// Item is an argument, a variable or a word.
type Item struct{ Name, Type, Default, Doc string }

// common is the name of the entry for the variables that every role obeys.
const common = "common"

// Entry describes a module, a role or a list of words.
func (l *Library) Entry(name string) (Entry, error) {
	if m := l.Module(name); m != nil {
		return moduleEntry(m), nil
	}
	if i := slices.Index(topicNames(), name); i >= 0 {
		return topics()[i].entry(), nil
	}
	if entry, ok := l.roleNamed(name); ok {
		return entry, nil
	}
	return Entry{}, fmt.Errorf("there is no module or role %q", name)
}

// Module finds a module by any of its names. It is nil if there is none.
func (l *Library) Module(name string) *module.Module { return module.Named(l.loader.Modules, name) }

func moduleEntry(m *module.Module) Entry {
	entry := Entry{Name: m.Name, Summary: m.Summary}
	var unsupported []string
	for _, arg := range m.Args {
		if arg.Unsupported {
			unsupported = append(unsupported, arg.Name)
			continue
		}
		item := Item{Name: arg.Name, Type: arg.Type.String(), Doc: arg.Doc}
		if len(arg.Choices) > 0 {
			item.Type = strings.Join(arg.Choices, ", ")
		}
		if arg.Required {
			item.Default = "required"
		} else if !arg.Default.IsNull() {
			item.Default = arg.Default.JSON()
		}
		if len(arg.Aliases) > 0 {
			item.Doc += " Also spelt " + strings.Join(arg.Aliases, " or ") + "."
		}
		entry.Items = append(entry.Items, item)
	}
	if len(m.Aliases) > 0 {
		entry.Footer = "It is also called " + strings.Join(m.Aliases, ", ") + ". "
	}
	if len(m.OneOf) > 0 {
		entry.Footer += "Give exactly one of " + strings.Join(m.OneOf, ", ") + ". "
	}
	if unsupported != nil {
		entry.Footer += "Of Ansible's arguments, it refuses " + strings.Join(unsupported, ", ") + ". "
	}
	if len(m.Results) > 0 {
		entry.Footer += "The result has " + strings.Join(m.Results, ", ") + "."
	}
	return entry
}
