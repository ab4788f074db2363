package inventory

import (
	"fmt"
	"slices"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (l *loader) failAt(node *value.Node, err error) { l.fail(node.Where.File, node.Where.Line, err) }

func (l *loader) pastLimitAt(node *value.Node) bool {
	return l.pastLimit(node.Where.File, node.Where.Line)
}

// isMap reports anything but a map or null as a mistake.
func (l *loader) isMap(node *value.Node, what string) bool {
	if !node.IsNull() && node.Form != value.MapForm {
		l.failAt(node,
			fmt.Errorf("%s must be a map, not %s. Write each name on its own line, followed by a colon.", what, node.Raw().Describe()))
	}
	return node != nil && node.Form == value.MapForm
}

// tree reads a YAML or JSON inventory.
func (l *loader) tree(root *value.Node) {
	switch {
	case !l.isMap(root, "an inventory"):
	case root.Child("plugin") != nil && root.Child("plugin").Form != value.MapForm:
		l.plugin(root.Child("plugin"))
	case root.Child("_meta") != nil:
		l.listing(root)
	default:
		for i, name := range root.KeyNames() {
			l.treeGroup(name, root.Items[i])
		}
	}
}

func (l *loader) treeGroup(name string, node *value.Node) {
	l.group(name)
	if l.pastLimitAt(node) || !l.isMap(node, "the group "+name) {
		return
	}
	sections := []string{"hosts", "vars", "children"}
	for i, key := range node.KeyNames() {
		if slices.Contains(sections, key) {
			l.treeSection(name, key, node.Items[i])
			continue
		}
		l.problems = append(l.problems, source.Errorf(node.Items[i].Where, fmt.Sprintf("Unknown key %q in the group %s", key, name), "%s",
			source.SuggestOrList(key, sections)))
	}
}

// treeSection reads the hosts, vars or children of a group.
func (l *loader) treeSection(group, key string, section *value.Node) {
	if key != "vars" && section.Value.IsString() && section.Form == value.LiteralForm {
		// A single name stands for a map with just that key.
		name := value.String(section.Value.AsString())
		section = &value.Node{Form: value.MapForm, Keys: []value.Value{name}, Items: []*value.Node{{Where: section.Where}}}
	}
	if !l.isMap(section, key) {
		return
	}
	for i, name := range section.KeyNames() {
		item := section.Items[i]
		switch key {
		case "vars":
			l.failAt(item, l.setGroupVar(group, name, item))
		case "children":
			l.treeGroup(name, item)
			l.failAt(item, l.nest(group, name))
		default:
			l.isMap(item, "the variables of "+name)
			l.addHosts(name, group, item.Vars(), item.Where.File, item.Where.Line)
		}
		if l.pastLimitAt(item) {
			return
		}
	}
}
