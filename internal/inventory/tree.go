package inventory

import (
	"errors"
	"fmt"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (l *loader) isMap(node *value.Node, what string) bool {
	if !node.IsNull() && node.Form != value.MapForm {
		l.fail(node.Where.File, node.Where.Line,
			fmt.Errorf("%s must be a map, not %s. Write each name on its own line, followed by a colon.", what, node.Raw().Describe()))
	}
	return node != nil && node.Form == value.MapForm
}

// tree reads a YAML or JSON inventory.
func (l *loader) tree(root *value.Node) {
	switch {
	case !l.isMap(root, "an inventory"):
	case root.Child("plugin") != nil && root.Child("plugin").Form != value.MapForm:
		l.fail(root.Where.File, root.Child("plugin").Where.Line,
			errors.New("inventory plug-ins are not supported. "+
				"Use a program that runs ansible-inventory --list, or save its output as a .json file"))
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
	if l.pastLimit(node.Where.File, node.Where.Line) || !l.isMap(node, "the group "+name) {
		return
	}
	for i, key := range node.KeyNames() {
		section := node.Items[i]
		if key != "vars" && key != "hosts" && key != "children" {
			l.problems = append(l.problems, source.Errorf(section.Where, fmt.Sprintf("Unknown key %q in the group %s", key, name), "%s",
				source.SuggestOrList(key, []string{"hosts", "vars", "children"})))
			continue
		}
		if key != "vars" && section.Value.IsString() && section.Form == value.LiteralForm {
			section = &value.Node{
				Form: value.MapForm, Keys: []value.Value{value.String(section.Value.AsString())}, Items: []*value.Node{
					{Where: section.Where, Value: value.Null()},
				},
			}
		}
		if !l.isMap(section, key) {
			continue
		}
		for j, entry := range section.KeyNames() {
			switch item := section.Items[j]; key {
			case "vars":
				l.fail(item.Where.File, item.Where.Line, l.setGroupVar(name, entry, item))
			case "children":
				l.treeGroup(entry, item)
				l.fail(item.Where.File, item.Where.Line, l.nest(name, entry))
				if l.pastLimit(item.Where.File, item.Where.Line) {
					return
				}
			default:
				l.isMap(item, "the variables of "+entry)
				l.addHosts(entry, name, item.Vars(), item.Where.File, item.Where.Line)
			}
		}
	}
}
