package project

import (
	"maps"
	"path"
	"slices"

	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/run/unread"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// ListUnread makes the warning of variables that nothing reads name them all.
func (p *Project) ListUnread() { p.listUnread = true }

// Strict makes every warning that comes before the run a refusal.
func (p *Project) Strict() { p.strict, p.listUnread = true, true }

// unreadVariables is given the names that the walk has read, which covers those that a playbook puts together.
func (p *Project) unreadVariables(read map[string]bool) source.Problems {
	if p.catalog.Plugins.InUse() {
		return nil
	}
	dormant := p.dormantVariables(read)
	maps.Copy(read, p.book.Mentioned)
	search := unread.Search{
		Extra: p.extra, Known: slices.Concat(task.SettingNames(), passwordVariables()), Mentioned: read, Dormant: dormant, Templates: p.templates,
	}
	search.Ignore = []string{"molecule_*"} // Molecule sets these in each inventory that it makes.
	p.inventory.EachLayer(func(layer value.Vars) { search.Inventory = append(search.Inventory, layer) })
	for _, declared := range p.book.Declared() {
		search.Known = append(search.Known, declared.Name)
		if declared.Name == unread.IgnoreVariable && declared.Default != nil {
			search.Ignore = append(search.Ignore, declared.Default.Raw().Texts()...)
		}
	}
	return unread.Warning(unread.Find(search), p.listUnread)
}

// templates reads all that the playbook might render: what is in its and its roles' templates folders, the templates
// beside them, and any other that the walk has met.
func (p *Project) templates() []string {
	return slices.Collect(maps.Values(p.texts(p.templateNames())))
}

func (p *Project) templateNames() []string {
	names := slices.DeleteFunc(p.env.Files.Opened(), func(name string) bool { return !isNamedAsTemplate(name) })
	hasYAML := map[string]bool{}
	p.book.WalkAll(func(s *playbook.Step) { hasYAML[s.Dir] = hasYAML[s.Dir] || s.Dialect.Values.Jinja })
	for dir := range hasYAML {
		folders := []string{"templates"}
		if hasYAML[dir] {
			// An include may name their files.
			folders = append(folders, "tasks", "vars")
		}
		names = append(names, p.filesIn(dir, isNamedAsTemplate, folders...)...)
	}
	return names
}

func isNamedAsTemplate(name string) bool { return path.Ext(name) == ".j2" || path.Ext(name) == ".tpl" }
