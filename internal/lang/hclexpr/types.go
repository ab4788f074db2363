package hclexpr

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value/schema"
)

// Types holds the type blocks that a file can see, by name.
type Types map[string]*NamedType

// NamedType is a type block. It is worked out on first use, so that the order of the blocks does not count.
type NamedType struct {
	Where source.Position
	// Text is the type as it was written, for the docs.
	Text           string
	parser         *Parser
	is             hclsyntax.Expression
	resolved       schema.Type
	started, ready bool
}

func keywordTypes() map[string]schema.Type {
	return map[string]schema.Type{"any": schema.Any(), "string": schema.String(), "number": schema.Number(), "bool": schema.Bool()}
}

// NameType adds a type block to types, and reports whether it is new there.
func (p *Parser) NameType(types Types, name string, where hcl.Range, is hclsyntax.Expression) bool {
	if _, taken := keywordTypes()[name]; taken || !hclsyntax.ValidIdentifier(name) {
		p.Errorf(where, fmt.Sprintf("%q cannot name a type", name), "Use letters, digits and underscores, and no built-in type's name.")
		return false
	}
	earlier := types[name]
	if earlier == nil {
		types[name] = &NamedType{Where: Position(where), Text: p.Source(is), parser: p, is: is}
		return true
	}
	if earlier.Where != Position(where) {
		p.Errorf(where, fmt.Sprintf("The type %q is declared twice", name), "The other is at %s.", earlier.Where)
	}
	return false
}

// UsedBy lists the named types that a type is made of, at any depth.
func (types Types) UsedBy(e hclsyntax.Expression) (names []string) {
	for queue := []hclsyntax.Expression{e}; len(queue) > 0; queue = queue[1:] {
		for _, traversal := range queue[0].Variables() {
			name := traversal.RootName()
			if attr, ok := traversal[len(traversal)-1].(hcl.TraverseAttr); ok {
				name = attr.Name
			}
			if named := types[name]; named != nil && !slices.Contains(names, name) {
				names = append(names, name)
				queue = append(queue, named.is)
			}
		}
	}
	return names
}

// Type reads a type, such as list(object({ port = optional(number, 80) })). After a mistake it takes anything.
func (p *Parser) Type(e hclsyntax.Expression, types Types) schema.Type {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return p.NamedType(strings.TrimPrefix(p.Source(e), "type."), e.Range(), types)
	case *hclsyntax.FunctionCallExpr:
		if e.Name == "merge" {
			return p.mergedType(e.Args, types)
		}
		if len(e.Args) == 1 {
			if t, ok := p.compoundType(schema.Kind(e.Name), e.Args[0], types); ok {
				return t
			}
		}
	}
	p.Errorf(e.Range(), "Invalid type specification",
		"Write string, number, bool, any, list(…), set(…), map(…), tuple([…]), object({…}) or the name of a type block, without quotes.")
	return schema.Any()
}

// NamedType finds a built-in type or a type block.
func (p *Parser) NamedType(name string, where hcl.Range, types Types) schema.Type {
	if t, ok := keywordTypes()[name]; ok {
		return t
	}
	named := types[name]
	switch {
	case named == nil:
		p.Errorf(where, fmt.Sprintf("Unknown type %q", name), "%s",
			source.SuggestOrList(name, slices.AppendSeq(slices.Collect(maps.Keys(types)), maps.Keys(keywordTypes()))))
		return schema.Any()
	case !named.started:
		named.started = true
		named.resolved = named.parser.Type(named.is, types)
		named.ready = true
	case !named.ready:
		p.Errorf(where, fmt.Sprintf("The type %q contains itself", name), "Use any for the part that nests.")
	}
	return named.resolved
}

// mergedType is an object with the keys of all parts. As with merge of values, the last of one name wins.
func (p *Parser) mergedType(parts []hclsyntax.Expression, types Types) schema.Type {
	merged := schema.Type{Kind: schema.ObjectKind, Attributes: map[string]schema.Attribute{}}
	for _, part := range parts {
		t := p.Type(part, types)
		if t.Kind != schema.ObjectKind {
			p.Errorf(part.Range(), "Only object types can be merged", "")
			return schema.Any()
		}
		maps.Copy(merged.Attributes, t.Attributes)
	}
	return merged
}

func (p *Parser) compoundType(kind schema.Kind, inner hclsyntax.Expression, types Types) (schema.Type, bool) {
	t := schema.Type{Kind: kind}
	items, isTuple := inner.(*hclsyntax.TupleConsExpr)
	fields, isObject := inner.(*hclsyntax.ObjectConsExpr)
	switch {
	case kind == schema.ListKind || kind == schema.SetKind || kind == schema.MapKind:
		t.Elements = []schema.Type{p.Type(inner, types)}
	case kind == schema.TupleKind && isTuple:
		for _, item := range items.Exprs {
			t.Elements = append(t.Elements, p.Type(item, types))
		}
	case kind == schema.ObjectKind && isObject:
		t.Attributes = map[string]schema.Attribute{}
		for _, field := range fields.Items {
			key, _ := p.Constant("The name of a key", field.KeyExpr)
			if _, twice := t.Attributes[key.Text()]; twice {
				p.Errorf(field.KeyExpr.Range(), fmt.Sprintf("The key %q is given twice", key.Text()), "")
			}
			t.Attributes[key.Text()] = p.attributeType(key.Text(), field.ValueExpr, types)
		}
	default:
		return t, false
	}
	return t, true
}

func (p *Parser) attributeType(name string, e hclsyntax.Expression, types Types) schema.Attribute {
	optional, ok := e.(*hclsyntax.FunctionCallExpr)
	if !ok || optional.Name != "optional" || len(optional.Args) < 1 || len(optional.Args) > 2 {
		return schema.Attribute{Type: p.Type(e, types)}
	}
	attribute := schema.Attribute{Type: p.Type(optional.Args[0], types), Optional: true}
	if len(optional.Args) == 2 {
		given, _ := p.Constant("The default of "+name, optional.Args[1])
		var err error
		attribute.Default, err = attribute.Type.Conform(given, "the default of "+name, Position(e.Range()))
		p.Problems = append(p.Problems, source.At(Position(e.Range()), err)...)
	}
	return attribute
}
