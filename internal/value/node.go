package value

import (
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Form says how a Node becomes a value.
type Form uint8

// The forms of a Node.
const (
	Literal    Form = iota // Value as it is
	Template               // Value is Jinja text
	Encrypted              // Value is a vault envelope
	Expression             // Expr is HCL
	List                   // Items
	Map                    // Keys and Items, side by side
)

// Node is a value as it was written, before evaluation, with the place of each part.
type Node struct {
	Form   Form
	Secret bool // it comes from a vault file
	Line   int
	File   string
	Value  cty.Value
	Expr   hcl.Expression
	Keys   []string
	Items  []*Node
}

// Vars is one layer of variable definitions.
type Vars map[string]*Node

// Const wraps a value that is never evaluated again.
func Const(v cty.Value) *Node { return &Node{Value: v} }

// TextNode is a string from a user's file, which is Jinja when it has braces.
func TextNode(text, file string, line int) *Node {
	node := &Node{Value: cty.StringVal(text), File: file, Line: line}
	if strings.Contains(text, "{{") || strings.Contains(text, "{%") {
		node.Form = Template
	}
	return node
}

// NodeOf turns data that a user wrote into a node; its strings may be Jinja.
func NodeOf(v cty.Value, file string, line int) *Node {
	node := &Node{File: file, Line: line}
	switch {
	case IsString(v):
		return TextNode(v.AsString(), file, line)
	case IsMap(v):
		node.Form = Map
		for key, inner := range v.Elements() {
			node.Keys = append(node.Keys, key.AsString())
			node.Items = append(node.Items, NodeOf(inner, file, line))
		}
	case IsList(v):
		node.Form = List
		for _, inner := range v.Elements() {
			node.Items = append(node.Items, NodeOf(inner, file, line))
		}
	default:
		node.Value = v
	}
	return node
}

// Range is where the node was written.
func (n *Node) Range() hcl.Range {
	return hcl.Range{Filename: n.File, Start: hcl.Pos{Line: n.Line}, End: hcl.Pos{Line: n.Line}}
}

// IsNull reports whether nothing was written.
func (n *Node) IsNull() bool { return n == nil || n.Form == Literal && n.Value.IsNull() }

// Child returns the entry of a map or the item of a list, or nil.
func (n *Node) Child(key string) *Node {
	if n == nil {
		return nil
	}
	if i, err := strconv.Atoi(key); err == nil && n.Form == List && i >= 0 && i < len(n.Items) {
		return n.Items[i]
	}
	for i, candidate := range n.Keys {
		if candidate == key {
			return n.Items[i]
		}
	}
	return nil
}

// Nearest follows path as far as it was written out.
func (n *Node) Nearest(path []string) *Node {
	for _, key := range path {
		child := n.Child(key)
		if child == nil {
			break
		}
		n = child
	}
	return n
}

// Vars returns a map's entries as variables.
func (n *Node) Vars() Vars {
	vars := make(Vars, len(n.Keys))
	for i, key := range n.Keys {
		vars[key] = n.Items[i]
	}
	return vars
}

// Build assembles the value, asking leaf for everything that is not a list or a map.
func (n *Node) Build(leaf func(*Node) (cty.Value, error)) (cty.Value, error) {
	if n.Form != List && n.Form != Map {
		return leaf(n)
	}
	items := make([]cty.Value, len(n.Items))
	for i, item := range n.Items {
		var err error
		if items[i], err = item.Build(leaf); err != nil {
			return cty.NilVal, err
		}
	}
	if n.Form == List {
		return cty.TupleVal(items), nil
	}
	fields := make(map[string]cty.Value, len(items))
	for i, key := range n.Keys {
		fields[key] = items[i]
	}
	return cty.ObjectVal(fields), nil
}

// Raw is the value with its templates left as text.
func (n *Node) Raw() cty.Value {
	v, _ := n.Build(func(leaf *Node) (cty.Value, error) {
		if leaf.Form == Expression {
			return cty.DynamicVal, nil
		}
		return leaf.Value, nil
	})
	return v
}

// Walk visits the node and everything in it.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	for _, item := range n.Items {
		item.Walk(visit)
	}
}
