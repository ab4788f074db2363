package inventory

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Exporter writes an inventory as ansible-inventory does: templates stay as text.
type Exporter struct {
	Inventory *Inventory
	// MergesMaps is the setting hash_behaviour = merge.
	MergesMaps bool
	// Leaf gives the value of an HCL expression, and may hide a secret.
	Leaf func(host string, node *value.Node) (value.Value, error)

	// shared holds the JSON of the group variables, which many hosts print.
	shared map[*value.Node][]byte
}

func exportStyle() value.JSONStyle { return value.JSONStyle{Indent: 4} }

// appendKey starts an entry of a JSON object.
func appendKey(out []byte, key string, isFirst bool, depth int) []byte {
	style := exportStyle()
	out = style.Separate(out, isFirst, depth)
	return append(style.Quote(out, key), ": "...)
}

func (e *Exporter) node(out []byte, host string, node *value.Node, depth int, share bool) ([]byte, error) {
	if text, ok := e.shared[node]; ok {
		return append(out, text...), nil
	}
	v, err := node.Build(func(leaf *value.Node) (value.Value, error) {
		if leaf.Form == value.ExpressionForm {
			share = false
		}
		if leaf.Form == value.EncryptedForm {
			return value.Object(map[string]value.Value{"__ansible_vault": leaf.Value}), nil
		}
		v, err := e.Leaf(host, leaf)
		isUnsafe := leaf.Form == value.LiteralForm && v.IsString() && value.TextNode(v.AsString(), leaf.Where).Form == value.TemplateForm
		if err == nil && isUnsafe {
			v = value.Object(map[string]value.Value{"__ansible_unsafe": v})
		}
		return v, err
	})
	if err != nil {
		return nil, err
	}
	start := len(out)
	out = exportStyle().Append(out, v, depth)
	if share {
		e.shared[node] = slices.Clone(out[start:])
	}
	return out, nil
}

// HostVars appends one host's variables, as for --host.
func (e *Exporter) HostVars(out []byte, name string, depth int) ([]byte, error) {
	if e.shared == nil {
		e.shared = map[*value.Node][]byte{}
	}
	type entry struct {
		key   string
		node  *value.Node
		share bool
	}
	h, _ := e.Inventory.Host(name)
	entries := make([]entry, 0, 16)
	layers := slices.Concat(h.GroupLayers, h.HostLayers)
	for i, layer := range slices.Backward(layers) {
		for key, node := range layer {
			entries = append(entries, entry{key, node, i < len(h.GroupLayers)})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return strings.Compare(a.key, b.key) })
	entries = slices.CompactFunc(entries, func(a, b entry) bool { return a.key == b.key })
	style := exportStyle()
	out = append(out, '{')
	for i, entry := range entries {
		var err error
		if e.MergesMaps {
			entry.node = merged(layers, entry.key)
			entry.share = false
		}
		out = appendKey(out, entry.key, i == 0, depth+1)
		out, err = e.node(out, name, entry.node, depth+1, entry.share)
		if err != nil {
			return nil, err
		}
	}
	if len(entries) > 0 {
		out = style.Separate(out, true, depth)
	}
	return append(out, '}'), nil
}

// merged joins all definitions of a name, in layers that start with the weakest.
func merged(layers []value.Vars, name string) *value.Node {
	var definitions []*value.Node
	for _, layer := range slices.Backward(layers) {
		for node := layer[name]; node != nil; node = node.Replaced {
			definitions = append(definitions, node)
		}
	}
	var result *value.Node
	for _, stronger := range slices.Backward(definitions) {
		result = value.MergeNodes(result, stronger)
	}
	return result
}

// List returns the whole inventory, as for --list, narrowed to hosts.
func (e *Exporter) List(hosts []string) ([]byte, error) {
	style, inv := exportStyle(), e.Inventory
	out := []byte("{\n    \"_meta\": {\n        \"hostvars\": {")
	first := true
	wanted := make(map[string]bool, len(hosts))
	for _, name := range slices.Sorted(slices.Values(hosts)) {
		wanted[name] = true
		longer, err := e.HostVars(appendKey(out, name, first, 3), name, 3)
		if err != nil {
			return nil, err
		}
		if hasVariables := !bytes.HasSuffix(longer, []byte(" {}")); hasVariables {
			out, first = longer, false
		}
	}
	if !first {
		out = style.Separate(out, true, 2)
	}
	out = append(out, "}\n    }"...)
	for _, name := range slices.Sorted(maps.Keys(inv.groups)) {
		g, fields := inv.groups[name], map[string]value.Value{}
		if own := slices.DeleteFunc(slices.Clone(g.hosts), func(h string) bool { return !wanted[h] }); len(own) > 0 && name != allGroup {
			fields["hosts"] = value.Strings(own)
		}
		if len(g.children) > 0 {
			fields["children"] = value.Strings(g.children)
		}
		if len(fields) > 0 {
			out = style.Append(appendKey(out, name, false, 1), value.Object(fields), 1)
		}
	}
	return append(out, "\n}"...), nil
}

// Graph draws a group's tree, as for --graph.
func (inv *Inventory) Graph(name string) (string, error) {
	if inv.groups[name] == nil {
		return "", source.Errorf(source.Position{}, fmt.Sprintf("Unknown group %q", name), "%s",
			source.SuggestOrList(name, inv.groupOrder))
	}
	out := source.Buffer{Limit: value.MaxSize}
	line := func(depth int, text string) {
		fmt.Fprint(&out, strings.Repeat("  |", depth), strings.Repeat("--", min(depth, 1)), text, "\n")
	}
	var draw func(name string, depth int)
	draw = func(name string, depth int) {
		if out.Err() != nil {
			return
		}
		line(depth, "@"+name+":")
		for _, child := range inv.groups[name].children {
			draw(child, depth+1)
		}
		for _, h := range inv.groups[name].hosts {
			if name != allGroup {
				line(depth+1, h)
			}
		}
	}
	draw(name, 0)
	if out.Err() != nil {
		return "", fmt.Errorf("the graph is too large to draw: %w. Name a smaller group", out.Err())
	}
	return string(out.Bytes()), nil
}
