// Package reference writes the documentation of modules and roles from their own declarations.
package reference

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/ext/typeexpr"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/report"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
	"github.com/runner/runner/modules"
)

// Library is the modules and roles that can be described.
type Library struct {
	loader *playbook.Loader
	dirs   []string
}

// New finds the built-in roles, and those in roles/ and rolesPath.
func New(rolesPath []string) *Library {
	loader := &playbook.Loader{Env: expr.NewEnv(source.NewFiles(runner.Builtin()), &vault.Keyring{}), Modules: modules.Builtin(), RolesPath: rolesPath}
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
	if i := slices.IndexFunc(l.loader.Modules, func(m *modules.Module) bool { return m.Name == name }); i >= 0 {
		return moduleEntry(l.loader.Modules[i]), nil
	}
	if name == common {
		return l.roleEntry(name, source.BuiltinPrefix+"roles", "variables.hcl"), nil
	}
	dir, _ := l.loader.FindRole(l.dirs, name)
	if dir == "" {
		return Entry{}, fmt.Errorf("there is no module or role %q. %s", name, cmp.Or(source.Suggest(name, append(l.Modules(), l.Roles()...)), "runner doc lists them"))
	}
	return l.roleEntry(name, dir, "main.hcl"), nil
}

func moduleEntry(m *modules.Module) Entry {
	entry := Entry{Name: m.Name, Summary: m.Summary}
	for _, arg := range m.Args {
		item := Item{Name: arg.Name, Type: typeexpr.TypeString(arg.Type), Doc: arg.Doc}
		if len(arg.Choices) > 0 {
			item.Type = strings.Join(arg.Choices, ", ")
		}
		if arg.Required {
			item.Default = "required"
		} else if !arg.Default.IsNull() {
			item.Default = value.JSON(arg.Default)
		}
		if len(arg.Aliases) > 0 {
			item.Doc += " Also spelt " + strings.Join(arg.Aliases, " or ") + "."
		}
		entry.Items = append(entry.Items, item)
	}
	if len(m.OneOf) > 0 {
		entry.Footer = "Give exactly one of " + strings.Join(m.OneOf, ", ") + ". "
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

// Index lists everything, each with its first sentence.
func (l *Library) Index() string {
	var b strings.Builder
	for _, part := range []struct {
		heading string
		names   []string
	}{{"Modules", l.Modules()}, {"Roles", append(l.Roles(), common)}} {
		fmt.Fprintf(&b, "%s:\n", part.heading)
		for _, name := range part.names {
			entry, _ := l.Entry(name)
			first, _, _ := strings.Cut(entry.Summary, ". ")
			summary := wrap(strings.TrimSuffix(first, "."), strings.Repeat(" ", 18))
			fmt.Fprintf(&b, "  %-15s %s\n", name, strings.TrimSpace(summary))
		}
		b.WriteString("\n")
	}
	return b.String() + "For one of them: runner doc NAME\n"
}

// Text is an entry for the terminal.
func (e Entry) Text() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s\n%s\n", e.Name, wrap(e.Summary, "  "))
	for _, item := range e.Items {
		facts := item.Type
		if item.Default == "required" {
			facts += "; required"
		} else if item.Default != "" {
			facts += "; default " + item.Default
		}
		heading := fmt.Sprintf("%s (%s)", item.Name, facts)
		if !strings.Contains(heading, "\n") {
			heading = strings.TrimSpace(wrap(heading, "    "))
		}
		fmt.Fprintf(&b, "\n  %s\n%s\n", heading, wrap(item.Doc, "      "))
	}
	if e.Footer != "" {
		fmt.Fprintf(&b, "\n%s\n", wrap(e.Footer, "  "))
	}
	return b.String()
}

func wrap(text, indent string) string { return report.Wrap(text, indent, 80) }

// Markdown returns the pages of the reference, by file name.
func (l *Library) Markdown() map[string]string {
	pages := map[string]string{}
	for heading, names := range map[string][]string{"Modules": l.Modules(), "Role variables": append([]string{common}, l.Roles()...)} {
		var b strings.Builder
		fmt.Fprintf(&b, "# %s\n\nGenerated from the declarations by `make docs`; `runner doc NAME` shows the same.\n", heading)
		for _, name := range names {
			entry, _ := l.Entry(name)
			entry.markdown(&b)
		}
		pages[strings.ReplaceAll(strings.ToLower(heading), " ", "-")+".md"] = b.String()
	}
	return pages
}

func (e Entry) markdown(b *strings.Builder) {
	prose := strings.NewReplacer("|", `\|`, "\n", " ", "*", `\*`, "<", "&lt;").Replace
	code := func(text string) string {
		if strings.Contains(text, "\n") {
			return "see `runner doc " + e.Name + "`"
		} else if text == "" || text == "required" {
			return text
		}
		return "`" + strings.ReplaceAll(text, "|", `\|`) + "`"
	}
	fmt.Fprintf(b, "\n## %s\n\n%s\n", e.Name, prose(e.Summary))
	if len(e.Items) > 0 {
		b.WriteString("\n| name | type | default | meaning |\n| --- | --- | --- | --- |\n")
	}
	for _, item := range e.Items {
		fmt.Fprintf(b, "| `%s` | %s | %s | %s |\n", item.Name, code(item.Type), code(item.Default), prose(item.Doc))
	}
	if e.Footer != "" {
		fmt.Fprintf(b, "\n%s\n", strings.TrimSpace(e.Footer))
	}
}
