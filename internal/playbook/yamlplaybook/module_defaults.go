package yamlplaybook

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// moduleDefault is one entry of module_defaults.
type moduleDefault struct {
	name string
	args *value.Node
}

func (l *Loader) moduleDefaults(node *value.Node) (defaults []moduleDefault) {
	for _, part := range oneOrMore(node) {
		if part.Form != value.MapForm {
			l.errorf(part.Where, "module_defaults must be a map", "Its keys are the names of modules, written out.")
		}
		for i, name := range part.KeyNames() {
			if strings.Contains(name, "{{") {
				l.errorf(part.Items[i].Where, "A key of module_defaults has a variable", "Write out the module's name.")
			}
			defaults = append(defaults, moduleDefault{name, part.Items[i]})
		}
	}
	return defaults
}

// defaultsOf returns the nearest defaults of each group that a module is in, and then the nearest of its own.
func (l *Loader) defaultsOf(m *module.Module, a action, at place) (layers []*value.Node) {
	var own *value.Node
	var groups []string
	for _, entry := range slices.Backward(at.moduleDefaults) {
		group, isGroup := strings.CutPrefix(entry.name, "group/")
		switch {
		case isGroup && !slices.Contains(groups, group) && l.isInGroup(m, a, content.GroupName(group), at):
			groups = append(groups, group)
			layers = slices.Insert(layers, 0, entry.args)
		case !isGroup && own == nil && l.isNameOf(m, entry.name, at):
			own = entry.args
		}
	}
	if own != nil {
		layers = append(layers, own)
	}
	return layers
}

func (l *Loader) isNameOf(m *module.Module, name string, at place) bool {
	named, err := l.Catalog.ForAnsible(name, l.search(at))
	return err == nil && named.Name == m.Name
}

// isInGroup reports whether a module is in one of the action_groups of a collection.
func (l *Loader) isInGroup(m *module.Module, a action, group content.Name, at place) bool {
	names := append([]string{a.name, m.Name}, m.Aliases...)
	if group.String() == "kubernetes.core.k8s" || group.String() == "kubernetes.core.helm" {
		// These modules are built in, so the collection need not be installed.
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, group.String()) })
	}
	members, err := l.content.GroupMembers(group, l.search(at))
	l.state.Refuse(a.where, err)
	return slices.ContainsFunc(members, func(member string) bool {
		return slices.Contains(names, member) || member == group.Collection+"."+a.name
	})
}
