package expr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Parser prepares the expressions of one HCL file for lazy evaluation, and collects their mistakes.
type Parser struct {
	Problems  source.Problems
	functions []string
	text      []byte
}

// Parse reads an HCL file. The body is nil when the syntax is wrong.
func (e *Env) Parse(file string, text []byte) (*hclsyntax.Body, *Parser) {
	p := &Parser{functions: e.functionNames(), text: text}
	if problem := checkNesting(file, text); problem != nil {
		p.Problems = source.Problems{problem}
		return nil, p
	}
	parsed, diags := hclsyntax.ParseConfig(text, file, hcl.InitialPos)
	if !diags.HasErrors() {
		return parsed.Body.(*hclsyntax.Body), p
	}
	lines := strings.Split(string(text), "\n")
	for _, problem := range source.At(source.Line(file, 1), diags) {
		line := lines[min(max(problem.Where.Start.Line, 1), len(lines))-1]
		switch {
		case problem.Summary == "Invalid escape sequence":
			problem.Detail += ` Double the backslash, as in "\\d".`
		case strings.Contains(line, "{{"):
			problem.Detail = `HCL has no {{ x }}: write x on its own, or "${x}" inside a string.`
		case strings.Contains(line, "${"):
			problem.Detail += " For a shell's own ${…}, write $${…}."
		}
		p.Problems = append(p.Problems, problem)
	}
	return nil, p
}

// Errorf records a mistake.
func (p *Parser) Errorf(where hcl.Range, summary, detail string, args ...any) {
	p.Problems = append(p.Problems, source.Errorf(where, summary, detail, args...))
}

// Constant evaluates an expression that may not use variables.
func (p *Parser) Constant(attr *hclsyntax.Attribute) (cty.Value, bool) {
	v, diags := attr.Expr.Value(nil)
	if diags.HasErrors() {
		p.Errorf(attr.Expr.Range(), attr.Name+" must be written out", "It is read before any variable is known. Text needs quotes.")
	}
	return v, !diags.HasErrors()
}

// Node turns an expression into a definition whose lists and maps keep the line of each part.
func (p *Parser) Node(e hclsyntax.Expression) *value.Node {
	node := &value.Node{File: e.Range().Filename, Line: e.Range().Start.Line}
	switch e := e.(type) {
	case *hclsyntax.TupleConsExpr:
		node.Form = value.List
		for _, item := range e.Exprs {
			node.Items = append(node.Items, p.Node(item))
		}
		return node
	case *hclsyntax.ObjectConsExpr:
		for _, item := range e.Items {
			if key, diags := item.KeyExpr.Value(nil); !diags.HasErrors() && value.IsString(key) {
				node.Keys = append(node.Keys, key.AsString())
			}
		}
		if len(node.Keys) == len(e.Items) {
			node.Form = value.Map
			for _, item := range e.Items {
				node.Items = append(node.Items, p.Node(item.ValueExpr))
			}
			return node
		}
	}
	node.Keys = nil
	node.Form = value.Expression
	node.Expr = p.Expr(e)
	if v, ok := Literal(node.Expr); ok {
		node.Form = value.Literal
		node.Value = v
		node.Expr = nil
	}
	return node
}

// Literal returns the value of a plain number, boolean, null or string.
func Literal(e hcl.Expression) (cty.Value, bool) {
	if literal, ok := e.(*hclsyntax.LiteralValueExpr); ok {
		return literal.Val, true
	}
	return cty.NilVal, false
}

var (
	jinjaInString = regexp.MustCompile(`\{\{\s*([A-Za-z_][\w.]*)\s*(\|[^}]*)?\}\}`)
	leadingZero   = regexp.MustCompile(`^0\d+$`)
)

// Expr rewrites e in place, so that names are looked up on use and conditions short-circuit.
func (p *Parser) Expr(e hclsyntax.Expression) hclsyntax.Expression {
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		return p.path(e)
	case *hclsyntax.FunctionCallExpr:
		if !slices.Contains(p.functions, e.Name) {
			p.Errorf(e.NameRange, fmt.Sprintf("Unknown function %q", e.Name), "%s", source.Suggest(e.Name, p.functions))
		} else if (e.Name == "defined" || e.Name == "can") && len(e.Args) != 1 {
			p.Errorf(e.NameRange, e.Name+" takes one argument", "")
		}
		p.each(e.Args)
		return &callExpr{e}
	case *hclsyntax.ConditionalExpr:
		p.all(&e.Condition, &e.TrueResult, &e.FalseResult)
		return &choiceExpr{e}
	case *hclsyntax.BinaryOpExpr:
		p.all(&e.LHS, &e.RHS)
		if slices.Contains([]*hclsyntax.Operation{hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr,
			hclsyntax.OpEqual, hclsyntax.OpNotEqual}, e.Op) {
			return &logicExpr{e}
		}
	case *hclsyntax.UnaryOpExpr:
		p.all(&e.Val)
		if e.Op == hclsyntax.OpLogicalNot {
			e.Val = &truthExpr{e.Val}
		}
	case *hclsyntax.ForExpr:
		p.all(&e.CollExpr, &e.KeyExpr, &e.ValExpr, &e.CondExpr)
		if e.CondExpr != nil {
			e.CondExpr = &truthExpr{e.CondExpr}
		}
	case *hclsyntax.TemplateExpr:
		p.each(e.Parts)
		if e.IsStringLiteral() {
			v, _ := e.Value(nil)
			return &hclsyntax.LiteralValueExpr{Val: v, SrcRange: e.SrcRange}
		}
		return &textExpr{e}
	case *hclsyntax.LiteralValueExpr:
		p.checkLiteral(e)
	case *hclsyntax.ObjectConsExpr:
		for i := range e.Items {
			p.all(&e.Items[i].KeyExpr, &e.Items[i].ValueExpr)
		}
	case *hclsyntax.ObjectConsKeyExpr:
		if _, bare := e.Wrapped.(*hclsyntax.ScopeTraversalExpr); !bare && hcl.ExprAsKeyword(e.Wrapped) == "" || e.ForceNonLiteral {
			return p.Expr(e.Wrapped)
		}
	case *hclsyntax.TupleConsExpr:
		p.each(e.Exprs)
	case *hclsyntax.SplatExpr:
		p.all(&e.Source, &e.Each)
	case *hclsyntax.ParenthesesExpr:
		return p.Expr(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		p.all(&e.Wrapped)
	case *hclsyntax.TemplateJoinExpr:
		p.all(&e.Tuple)
	}
	return e
}

func (p *Parser) all(children ...*hclsyntax.Expression) {
	for _, child := range children {
		if *child != nil {
			*child = p.Expr(*child)
		}
	}
}

func (p *Parser) each(children []hclsyntax.Expression) {
	for i := range children {
		p.all(&children[i])
	}
}

func (p *Parser) checkLiteral(e *hclsyntax.LiteralValueExpr) {
	if written := e.SrcRange.SliceBytes(p.text); e.Val.Type() == cty.Number && leadingZero.Match(written) {
		p.Errorf(e.SrcRange, "HCL has no octal numbers", "Write it in quotes: %q.", written)
	} else if value.IsString(e.Val) {
		if match := jinjaInString.FindStringSubmatch(e.Val.AsString()); match != nil {
			p.Problems = append(p.Problems,
				source.Warnf(e.SrcRange, "In HCL, {{ … }} is plain text", "To use the variable, write ${%s}.", match[1]))
		}
	}
}

// path flattens a.b[c].d into one node, which can then walk through lazy maps.
func (p *Parser) path(e hclsyntax.Expression) *pathExpr {
	var path *pathExpr
	var traversal hcl.Traversal
	switch e := e.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		path = &pathExpr{root: e.Traversal.RootName()}
		traversal = e.Traversal[1:]
	case *hclsyntax.RelativeTraversalExpr:
		path, traversal = p.path(e.Source), e.Traversal
	case *hclsyntax.IndexExpr:
		path = p.path(e.Collection)
		path.steps = append(path.steps, step{p.Expr(e.Key), p.written(e.Collection.Range())})
	default:
		path = &pathExpr{base: p.Expr(e)}
	}
	for _, t := range traversal {
		key := &hclsyntax.LiteralValueExpr{SrcRange: t.SourceRange()}
		if attr, ok := t.(hcl.TraverseAttr); ok {
			key.Val = cty.StringVal(attr.Name)
		} else {
			key.Val = t.(hcl.TraverseIndex).Key
		}
		path.steps = append(path.steps, step{key, p.written(hcl.Range{Start: e.Range().Start, End: t.SourceRange().Start})})
	}
	path.Expression = e
	return path
}

func (p *Parser) written(r hcl.Range) string {
	if r.End.Byte <= r.Start.Byte || r.End.Byte-r.Start.Byte > 80 {
		return "this value"
	}
	return string(r.SliceBytes(p.text))
}
