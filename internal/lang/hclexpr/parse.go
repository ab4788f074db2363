// Package hclexpr owns HCL's expressions and types. The library parses them; they are evaluated here, over our own values,
// so that names are looked up on use, conditions short-circuit, lists may be mixed, and text keeps its bytes.
package hclexpr

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// Parser turns the expressions of one HCL file into ours, and collects their mistakes.
type Parser struct {
	Problems source.Problems
	// Locals is what local.NAME means in this file. It may be filled in after the expressions that read it.
	Locals value.Vars
	// Mentions lists the names and keys in the expressions so far, and the texts that might name a variable.
	Mentions  []string
	functions []string
	text      []byte
}

// Position is where a range starts.
func Position(r hcl.Range) source.Position { return source.Line(r.Filename, r.Start.Line) }

// Parse reads an HCL file, whose expressions may call functions. The body is nil when the syntax is wrong.
func Parse(file string, text []byte, functions []string) (*hclsyntax.Body, *Parser) {
	p := &Parser{functions: functions, text: text}
	if problem := checkNesting(file, text); problem != nil {
		p.Problems = source.Problems{problem}
		return nil, p
	}
	parsed, diagnostics := hclsyntax.ParseConfig(text, file, hcl.InitialPos)
	if !diagnostics.HasErrors() {
		return parsed.Body.(*hclsyntax.Body), p
	}
	p.Problems = syntaxProblems(file, string(text), diagnostics)
	return nil, p
}

// ParseVars reads a file that holds only variables, as one in group_vars does.
func ParseVars(file string, text []byte, functions []string) (value.Vars, source.Problems) {
	body, p := Parse(file, text, functions)
	if body == nil {
		return nil, p.Problems
	}
	for _, block := range body.Blocks {
		p.Errorf(block.DefRange(), "A file of variables holds no blocks", "Write %s = { … }.", block.Type)
	}
	vars := value.Vars{}
	for name, attr := range body.Attributes {
		vars[name] = p.Node(attr.Expr)
	}
	return vars, p.Problems
}

// Errorf notes a mistake.
func (p *Parser) Errorf(where hcl.Range, summary, detail string, args ...any) {
	p.Problems = append(p.Problems, source.Errorf(Position(where), summary, detail, args...))
}

// Source returns an expression as it was written.
func (p *Parser) Source(e hclsyntax.Expression) string { return string(e.Range().SliceBytes(p.text)) }

// Constant evaluates an expression that may not use variables. name is for the error.
func (p *Parser) Constant(name string, e hclsyntax.Expression) (value.Value, bool) {
	v, diagnostics := e.Value(nil)
	if diagnostics.HasErrors() {
		p.Errorf(e.Range(), name+" must be written out", "It is read before any variable is known. %s",
			cmp.Or(adviceOnName(p.Source(e)), "Text needs quotes."))
		return value.Null(), false
	}
	return ctyvalue.From(v), true
}

// Expression prepares e for evaluation.
func (p *Parser) Expression(e hclsyntax.Expression) value.Expression {
	return p.expression(e)
}

func (p *Parser) expression(e hclsyntax.Expression) *expression {
	before := len(p.Mentions)
	root := p.compile(e)
	return &expression{root, Position(e.Range()), p.Mentions[before:]}
}

// Node turns an expression into a definition whose lists and maps keep the line of each part.
func (p *Parser) Node(e hclsyntax.Expression) *value.Node {
	node := &value.Node{Where: Position(e.Range())}
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		node.Form = value.ListForm
		for _, item := range e.Exprs {
			node.Items = append(node.Items, p.Node(item))
		}
		return node
	case *hclsyntax.ObjectConsExpr:
		if keys, ok := writtenKeys(e); ok {
			node.Form, node.Keys = value.MapForm, keys
			for _, item := range e.Items {
				node.Items = append(node.Items, p.Node(item.ValueExpr))
			}
			return node
		}
	}
	compiled := p.expression(e)
	if n := bareName(compiled.root); n != nil && !strings.HasPrefix(p.Source(e), `"`) {
		n.isValue = true
	}
	if constant, ok := compiled.root.(literal); ok {
		node.Value = constant.Value
	} else {
		node.Form, node.Expr = value.ExpressionForm, compiled
	}
	return node
}

func writtenKeys(e *hclsyntax.ObjectConsExpr) (keys []value.Value, ok bool) {
	for _, item := range e.Items {
		key, diagnostics := item.KeyExpr.Value(nil)
		if diagnostics.HasErrors() || !ctyvalue.From(key).IsString() {
			return nil, false
		}
		keys = append(keys, ctyvalue.From(key))
	}
	return keys, true
}
