package hclexpr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// compile builds our tree from the library's. An optional part that is absent gives nil.
func (p *Parser) compile(e hclsyntax.Expression) node {
	switch e := e.(type) {
	case nil:
		return nil
	case *hclsyntax.LiteralValueExpr:
		return p.literal(e)
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return p.path(e)
	case *hclsyntax.ParenthesesExpr:
		return p.compile(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return p.compile(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return p.template(e)
	case *hclsyntax.TemplateJoinExpr:
		return &text{p.compile(e.Tuple), Position(e.Range())}
	case *hclsyntax.ConditionalExpr:
		return &choice{p.condition(e.Condition), p.compile(e.TrueResult), p.compile(e.FalseResult)}
	case *hclsyntax.UnaryOpExpr:
		return p.unary(e)
	case *hclsyntax.BinaryOpExpr:
		return p.binary(e)
	case *hclsyntax.FunctionCallExpr:
		return p.call(e)
	}
	return p.collection(e)
}

// collection compiles what makes a list or a map, and the parts of that.
func (p *Parser) collection(e hclsyntax.Expression) node {
	where := Position(e.Range())
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		return tuple(p.compileAll(e.Exprs))
	case *hclsyntax.ObjectConsExpr:
		o := &object{where: where}
		for _, item := range e.Items {
			o.parts = append(o.parts, p.compile(item.KeyExpr), p.compile(item.ValueExpr))
		}
		return o
	case *hclsyntax.ObjectConsKeyExpr:
		return p.key(e)
	case *hclsyntax.ForExpr:
		return &loop{
			keyName: e.KeyVar, itemName: e.ValVar, over: p.compile(e.CollExpr), key: p.compile(e.KeyExpr), item: p.compile(e.ValExpr),
			keep: p.condition(e.CondExpr), group: e.Group, where: where,
		}
	case *hclsyntax.SplatExpr:
		return &splat{p.compile(e.Source), p.compile(e.Each)}
	case *hclsyntax.AnonSymbolExpr:
		return &name{name: splatItem}
	}
	return invalid{source.Errorf(where, "Invalid expression", "")}
}

func (p *Parser) template(e *hclsyntax.TemplateExpr) node {
	parts := p.compileAll(e.Parts)
	if e.IsStringLiteral() {
		return parts[0]
	}
	for _, part := range parts {
		if n := bareName(part); n != nil {
			n.within = e.Range().SliceBytes(p.text)
		}
	}
	return &text{tuple(parts), Position(e.Range())}
}

func (p *Parser) key(e *hclsyntax.ObjectConsKeyExpr) node {
	if e.ForceNonLiteral {
		return p.compile(e.Wrapped)
	}
	if name := hcl.ExprAsKeyword(e.Wrapped); name != "" {
		return literal{value.String(name)}
	}
	if _, bare := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); bare {
		const advice = "Put it in quotes if it is text, or in parentheses if it is a variable."
		return invalid{source.Errorf(Position(e.Range()), "Ambiguous attribute key", advice)}
	}
	return p.compile(e.Wrapped)
}

func (p *Parser) unary(e *hclsyntax.UnaryOpExpr) node {
	if e.Op == hclsyntax.OpLogicalNot {
		return not{p.condition(e.Val)}
	}
	return &arithmetic{hclsyntax.OpSubtract, tuple{literal{value.Int(0)}, p.compile(e.Val)}, Position(e.Range())}
}

func (p *Parser) compileAll(all []hclsyntax.Expression) []node {
	nodes := make([]node, len(all))
	for i, e := range all {
		nodes[i] = p.compile(e)
	}
	return nodes
}

func (p *Parser) condition(e hclsyntax.Expression) node {
	if e == nil {
		return nil
	}
	return &condition{p.compile(e), Position(e.Range())}
}

func (p *Parser) binary(e *hclsyntax.BinaryOpExpr) node {
	switch e.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		return &logic{p.condition(e.LHS), p.condition(e.RHS), e.Op == hclsyntax.OpLogicalOr}
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		compared := p.comparison(e, e.LHS, e.RHS)
		p.checkFacts(compared, e.LHS, e.RHS)
		return &equality{tuple{p.compile(e.LHS), p.compile(e.RHS)}, e.Op == hclsyntax.OpEqual, compared}
	}
	return &arithmetic{e.Op, tuple{p.compile(e.LHS), p.compile(e.RHS)}, Position(e.Range())}
}

func (p *Parser) call(e *hclsyntax.FunctionCallExpr) node {
	args := p.compileAll(e.Args)
	switch {
	case e.Name == "try":
		return try(args)
	case e.Name != "defined" && e.Name != "can":
		if !slices.Contains(p.functions, e.Name) {
			p.Errorf(e.NameRange, fmt.Sprintf("Unknown function %q", e.Name), "%s",
				source.Suggest(e.Name, append([]string{"can", "defined", "try"}, p.functions...)))
		}
		c := &call{name: e.Name, args: args, expand: e.ExpandFinal, where: Position(e.Range())}
		if e.Name == "contains" && len(args) == 2 && !c.expand {
			c.compared = new(p.comparison(e, e.Args[0], e.Args[1]))
		} else if e.Name == "lookup" && len(args) > 0 && adviceOnLookup(p.Source(e.Args[0])) != "" {
			return invalid{source.Errorf(c.where, "In HCL, lookup reads a key of a map", "%s", adviceOnLookup(p.Source(e.Args[0])))}
		}
		return c
	case len(args) != 1:
		p.Errorf(e.NameRange, e.Name+" takes one argument", "")
		return literal{}
	case e.Name == "can":
		return can{args[0]}
	}
	return defined{args[0]}
}

var jinjaInString = regexp.MustCompile(`\{\{\s*([A-Za-z_][\w.]*(?:\[[^\]]*\][\w.]*)*)\s*(\|[^}]*)?\}\}`)

func (p *Parser) literal(e *hclsyntax.LiteralValueExpr) node {
	v := ctyvalue.From(e.Val)
	if written := p.Source(e); v.IsNumber() && len(written) > 1 && written[0] == '0' && strings.Trim(written, "0123456789") == "" {
		p.Errorf(e.SrcRange, "HCL has no octal numbers", "Write it in quotes: %q.", written)
	} else if match := jinjaInString.FindStringSubmatch(v.AsString()); match != nil {
		p.Problems = append(p.Problems, source.Warnf(Position(e.SrcRange), "In HCL, {{ … }} is plain text",
			"To use the variable, write ${%s}. %s", strings.ReplaceAll(match[1], "'", `"`), spelling(match[1]+match[2])))
	}
	// lookup(hostvars[h], "ip", …) and debug { var = "a.b" } name variables as text.
	if text := v.AsString(); text != "" && !strings.Contains(text, " ") {
		first, _, _ := strings.Cut(text, ".")
		p.Mentions = append(p.Mentions, first)
	}
	return literal{v}
}

// path flattens a.b[c].d into one node, which can then walk through lazy maps.
func (p *Parser) path(e hclsyntax.Expression) *path {
	var found *path
	var traversal hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		found = &path{start: &name{name: e.Traversal.RootName(), locals: p.Locals}}
		traversal = e.Traversal[1:]
		p.Mentions = append(p.Mentions, e.Traversal.RootName())
	case *hclsyntax.RelativeTraversalExpr:
		found, traversal = p.path(e.Source), e.Traversal
	case *hclsyntax.IndexExpr:
		found = p.path(e.Collection)
		found.steps = append(found.steps, step{p.compile(e.Key), p.written(e.Collection.Range())})
	default:
		found = &path{start: p.compile(e)}
	}
	for _, t := range traversal {
		var key value.Value
		if attr, ok := t.(hcl.TraverseAttr); ok {
			key = value.String(attr.Name)
		} else {
			key = ctyvalue.From(t.(hcl.TraverseIndex).Key)
		}
		if root, ok := found.start.(*name); !ok || root.name != value.LocalsName {
			p.Mentions = append(p.Mentions, key.Text())
		}
		found.steps = append(found.steps, step{literal{key}, p.written(hcl.Range{Start: e.Range().Start, End: t.SourceRange().Start})})
	}
	found.where = Position(e.Range())
	return found
}

func (p *Parser) written(r hcl.Range) string {
	if r.End.Byte <= r.Start.Byte || r.End.Byte-r.Start.Byte > 80 {
		return "this value"
	}
	return string(r.SliceBytes(p.text))
}
