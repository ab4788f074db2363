package yamlplaybook

import (
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// oneOrMore returns the items of a list, or a node that is no list by itself.
func oneOrMore(node *value.Node) []*value.Node {
	if node.IsNull() {
		return nil
	}
	if node.Form == value.ListForm {
		return node.Items
	}
	return []*value.Node{node}
}

// mapNode leaves out the nodes that are nil.
func mapNode(where source.Position, entries map[string]*value.Node) *value.Node {
	node := &value.Node{Form: value.MapForm, Where: where}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if entries[key] != nil {
			addEntry(node, value.String(key), entries[key])
		}
	}
	return node
}

func addEntry(node *value.Node, key value.Value, item *value.Node) {
	node.Keys = append(node.Keys, key)
	node.Items = append(node.Items, item)
}

// only returns a map with just some of its keys.
func only(node *value.Node, keys ...string) *value.Node {
	return filtered(node, func(key string) bool { return slices.Contains(keys, key) })
}

// without returns a map less some of its keys.
func without(node *value.Node, keys ...string) *value.Node {
	return filtered(node, func(key string) bool { return !slices.Contains(keys, key) })
}

func filtered(node *value.Node, keep func(key string) bool) *value.Node {
	rest := &value.Node{Form: value.MapForm, Where: node.Where}
	for i, key := range node.Keys {
		if keep(key.KeyName()) {
			addEntry(rest, key, node.Items[i])
		}
	}
	return rest
}

// textNode is a text that is never Jinja.
func textNode(text string, where source.Position) *value.Node {
	return &value.Node{Value: value.String(text), Where: where}
}

// partOf is a piece of a text, which is Jinja only if the whole may be.
func partOf(whole *value.Node, text string) *value.Node {
	part := value.TextNode(text, whole.Where)
	if whole.Form == value.LiteralForm {
		part.Form = value.LiteralForm
	}
	return part
}

func trimmed(text *value.Node) *value.Node {
	if text.Form == value.EncryptedForm || !text.Value.IsString() {
		return text
	}
	return partOf(text, strings.TrimSpace(text.Value.AsString()))
}
