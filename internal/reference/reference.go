// Package reference writes the documentation of modules and roles from their own declarations.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/eval"
	"github.com/runner/runner/internal/hclplaybook"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/vault"
)

// Library is the modules and roles that can be described.
type Library struct {
	loader *hclplaybook.Loader
	dirs   []string
}

// New finds the built-in roles, and those in roles/ and rolesPath.
func New(modules []*module.Module, rolesPath []string) *Library {
	loader := &hclplaybook.Loader{
		Env: eval.NewEnv(source.NewFiles(runner.Builtin()), &vault.Keyring{}), Modules: modules, RolesPath: rolesPath,
	}
	return &Library{loader, loader.RoleDirs(".")}
}

// Roles lists the roles by name.
func (l *Library) Roles() []string {
	_, names := l.loader.FindRole(l.dirs, "\x00")
	return slices.Sorted(slices.Values(names))
}

// Modules lists the modules by name.
func (l *Library) Modules() (names []string) {
	for _, m := range l.loader.Modules {
		names = append(names, m.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// Entry is a module or a role.
type Entry struct {
	Name, Summary, Footer string
	Items                 []Item
}

// Item is an argument or a variable.
type Item struct{ Name, Type, Default, Doc string }

// common is the name of the entry for the variables that every role obeys.
const common = "common"

// Entry describes a module or a role.
func (l *Library) Entry(name string) (Entry, error) {
	if i := slices.IndexFunc(l.loader.Modules, func(m *module.Module) bool { return m.Name == name }); i >= 0 {
		return moduleEntry(l.loader.Modules[i]), nil
	}
	if name == common {
		return l.roleEntry(name, source.BuiltinPrefix+"roles", "variables.hcl"), nil
	}
	dir, _ := l.loader.FindRole(l.dirs, name)
	if dir == "" {
		return Entry{}, fmt.Errorf("there is no module or role %q. %s", name,
			cmp.Or(source.Suggest(name, append(l.Modules(), l.Roles()...)), "runner doc lists them"))
	}
	return l.roleEntry(name, dir, "main.hcl"), nil
}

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
	if len(m.OneOf) > 0 {
		entry.Footer = "Give exactly one of " + strings.Join(m.OneOf, ", ") + ". "
	}
	if unsupported != nil {
		entry.Footer += "Of Ansible's arguments, it refuses " + strings.Join(unsupported, ", ") + ". "
	}
	if len(m.Results) > 0 {
		entry.Footer += "The result has " + strings.Join(m.Results, ", ") + "."
	}
	return entry
}

// roleEntry takes the summary from the comment that opens a file.
func (l *Library) roleEntry(name, dir, file string) Entry {
	entry := Entry{Name: name}
	text, _ := l.loader.Env.Files.Text(source.Join(dir, file))
	for line := range strings.Lines(string(text)) {
		comment, ok := strings.CutPrefix(strings.TrimSpace(line), "# ")
		if !ok {
			break
		}
		entry.Summary = strings.TrimSpace(entry.Summary + " " + comment)
	}
	for _, v := range l.loader.RoleVariables(dir).List {
		if !strings.HasPrefix(v.Name, "_") && v.Description != "" {
			entry.Items = append(entry.Items, Item{v.Name, v.TypeText, cmp.Or(v.DefaultText, "required"), v.Description})
		}
	}
	return entry
}
