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
	dormant := p.dormantVariables(read)
	maps.Copy(read, p.book.Mentioned)
	search := unread.Search{
		Extra: p.extra, Known: slices.Concat(task.SettingNames(), passwordVariables()), Mentioned: read, Dormant: dormant, Templates: p.templates,
	}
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
func (p *Project) templates() (texts []string) {
	names, dirs := map[string]bool{}, map[string]bool{}
	for _, name := range p.env.Files.Opened() {
		names[name] = isNamedAsTemplate(name)
	}
	p.book.WalkAll(func(s *playbook.Step) { dirs[s.Dir] = dirs[s.Dir] || s.Ansible })
	// A reader of its own keeps these files from counting as the run's inputs.
	files := p.env.Files.Sibling()
	var add func(dir string, depth int)
	add = func(dir string, depth int) {
		const deepest = 8
		entries, _ := files.ReadDir(dir)
		for _, entry := range entries {
			if name := source.Join(dir, entry.Name()); !entry.IsDir() {
				names[name] = depth > 0 || isNamedAsTemplate(name)
			} else if depth > 0 && depth < deepest || depth == 0 && (entry.Name() == "templates" || dirs[dir] && isReadLater(entry.Name())) {
				add(name, depth+1)
			}
		}
	}
	for dir := range dirs {
		add(dir, 0)
	}
	for name, isTemplate := range names {
		if !isTemplate || source.IsBuiltin(name) {
			continue
		} else if text, err := files.Text(name); err == nil {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// isReadLater reports whether a folder beside YAML holds files that an include may name.
func isReadLater(folder string) bool { return folder == "tasks" || folder == "vars" }

func isNamedAsTemplate(name string) bool { return path.Ext(name) == ".j2" || path.Ext(name) == ".tpl" }
