package value

import (
	"strconv"
	"strings"

	"github.com/runner/runner/internal/source"
)

// Form says how a Node becomes a value.
type Form uint8

// The forms of a Node.
const (
	LiteralForm    Form = iota // Value as it is
	TemplateForm               // Value is Jinja text
	EncryptedForm              // Value is a vault envelope
	ExpressionForm             // Expr
	ListForm                   // Items
	MapForm                    // Keys and Items, side by side
)

// Node is a definition: a value as it was written, before evaluation, with the place of each part.
type Node struct {
	Form   Form
	Secret bool // it comes from a vault file
	Where  source.Position
	Value  Value
	Expr   Expression
	Keys   []Value
	Items  []*Node
	// Replaced is the definition that Vars.Override has put this one in place of.
	Replaced *Node
}

// Vars is one layer of variable definitions.
type Vars map[string]*Node

// Const wraps a value that is never evaluated again.
func Const(v Value) *Node { return &Node{Value: v} }

// Consts is Const for several variables.
func Consts(values map[string]Value) Vars {
	vars := make(Vars, len(values))
	for name, v := range values {
		vars[name] = Const(v)
	}
	return vars
}

// TextNode is a string from a user's file, which is Jinja when it has the start of a tag.
func TextNode(text string, where source.Position) *Node {
	node := &Node{Value: String(text), Where: where}
	if strings.Contains(text, "{{") || strings.Contains(text, "{%") || strings.Contains(text, "{#") {
		node.Form = TemplateForm
	}
	return node
}

// NodeOf turns data that a user wrote into a node; its strings may be Jinja.
func NodeOf(v Value, where source.Position) *Node {
	node := &Node{Where: where}
	items := v.Items()
	switch {
	case v.IsString():
		return TextNode(v.text, where)
	case v.IsMap():
		node.Form, node.Keys, items = MapForm, v.Keys(), v.Values()
	case v.IsList():
		node.Form = ListForm
	default:
		node.Value = v
	}
	for _, item := range items {
		node.Items = append(node.Items, NodeOf(item, where))
	}
	return node
}

// IsNull reports whether nothing was written.
func (n *Node) IsNull() bool { return n == nil || n.Form == LiteralForm && n.Value.IsNull() }

// Child returns the entry of a map or the item of a list, or nil.
func (n *Node) Child(key string) *Node {
	if n == nil {
		return nil
	}
	if n.Form == ListForm {
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.Items) {
			return n.Items[i]
		}
	}
	for i := range n.Keys {
		if n.Keys[i].KeyName() == key {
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

// KeyNames returns a map's keys as text.
func (n *Node) KeyNames() []string {
	names := make([]string, len(n.Keys))
	for i, key := range n.Keys {
		names[i] = key.KeyName()
	}
	return names
}

// Vars returns a map's entries as variables.
func (n *Node) Vars() Vars {
	vars := make(Vars, len(n.Keys))
	for i, key := range n.Keys {
		vars[key.KeyName()] = n.Items[i]
	}
	return vars
}

// Build assembles the value, asking leaf for everything that is not a list or a map.
// Each part that has no position of its own gets that of its node.
func (n *Node) Build(leaf func(*Node) (Value, error)) (v Value, err error) {
	switch n.Form {
	case ListForm:
		v, err = n.buildList(leaf)
	case MapForm:
		v, err = n.buildMap(leaf)
	default:
		v, err = leaf(n)
	}
	if v.at == nil && n.Where.File != "" {
		v.at = &n.Where
	}
	return v, err
}

func (n *Node) buildList(leaf func(*Node) (Value, error)) (Value, error) {
	items := make([]Value, 0, len(n.Items))
	for _, item := range n.Items {
		v, err := item.Build(leaf)
		if err != nil {
			return Value{}, err
		}
		if !item.dropsOut(v) {
			items = append(items, v)
		}
	}
	return List(items...), nil
}

func (n *Node) buildMap(leaf func(*Node) (Value, error)) (Value, error) {
	entries := MapBuilder{table{keys: make([]Value, 0, len(n.Keys)), values: make([]Value, 0, len(n.Keys))}}
	for i, item := range n.Items {
		v, err := item.Build(leaf)
		if err != nil {
			return Value{}, err
		}
		if !item.dropsOut(v) {
			entries.Put(n.Keys[i], v)
		}
	}
	return entries.Value(), nil
}

// dropsOut reports whether n is Jinja that came to omit.
func (n *Node) dropsOut(v Value) bool { return v.IsOmitted() && n.Form == TemplateForm }

// Raw is the value with its templates left as text.
func (n *Node) Raw() Value {
	v, _ := n.Build(func(leaf *Node) (Value, error) {
		if leaf.Form == ExpressionForm {
			return Unknown(), nil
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
