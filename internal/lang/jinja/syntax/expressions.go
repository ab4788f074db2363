package syntax

import "strings"

// The functions here go from the loosest operator to the tightest.

// tuple reads one item, or several with commas between them and no brackets around them.
func (p *parser) tuple(item func() Expr) Expr {
	first := item()
	if !p.sees(",") {
		return first
	}
	list := &List{first.Offset(), []Expr{first}, true}
	for p.accept(",") && p.peek().kind != printEnd && p.peek().kind != tagEnd && !p.peek().is(")", "in") {
		list.Items = append(list.Items, item())
	}
	return list
}

func (p *parser) expression() Expr {
	e := p.or()
	for p.accept("if") {
		conditional := &Conditional{At: e.Offset(), Then: e, Test: p.or()}
		if p.accept("else") {
			conditional.Else = p.expression()
		}
		e = conditional
	}
	return e
}

func (p *parser) binary(operand func() Expr, operators ...string) Expr {
	left := operand()
	for p.peek().is(operators...) {
		operator := p.next()
		left = &Binary{operator.at, operator.text, left, operand()}
	}
	return left
}

func (p *parser) or() Expr      { return p.binary(p.and, "or") }
func (p *parser) and() Expr     { return p.binary(p.not, "and") }
func (p *parser) sum() Expr     { return p.binary(p.concat, "+", "-") }
func (p *parser) concat() Expr  { return p.binary(p.product, "~") }
func (p *parser) product() Expr { return p.binary(p.power, "*", "/", "//", "%") }
func (p *parser) power() Expr   { return p.binary(p.filtered, "**") }

func (p *parser) not() Expr {
	if p.sees("not") {
		return &Unary{p.next().at, "not", p.not()}
	}
	return p.compare()
}

func (p *parser) compare() Expr {
	first := p.sum()
	at := p.peek().at
	var operators []string
	var others []Expr
	for operator := p.comparison(); operator != ""; operator = p.comparison() {
		operators = append(operators, operator)
		others = append(others, p.sum())
	}
	if operators == nil {
		return first
	}
	return &Compare{at, operators, append([]Expr{first}, others...)}
}

// comparison reads an operator that compares, if one comes next.
func (p *parser) comparison() string {
	if p.peek().is("==", "!=", "<", "<=", ">", ">=", "in") {
		return p.next().text
	}
	if p.accept("not", "in") {
		return "not in"
	}
	return ""
}

func (p *parser) filtered() Expr {
	e := p.signed()
	for {
		switch {
		case p.accept("|"):
			e = p.filter(e, "filter")
		case p.accept("is"):
			e = p.test(e)
		case p.sees("("):
			e = p.call(e)
		default:
			return e
		}
	}
}

func (p *parser) signed() Expr {
	if p.peek().is("-", "+") {
		sign := p.next()
		return &Unary{sign.at, sign.text, p.signed()}
	}
	return p.postfix(p.primary())
}

func (p *parser) filters(e Expr) Expr {
	for p.accept("|") {
		e = p.filter(e, "filter")
	}
	return e
}

func (p *parser) filter(of Expr, kind string) *Filter {
	filter := &Filter{At: p.peek().at, Of: of, Name: p.name(), Test: kind == "test"}
	for p.accept(".") {
		filter.Name += "." + p.name()
	}
	p.template.Plugins = append(p.template.Plugins, Plugin{filter.At, kind, filter.Name})
	if p.sees("(") {
		filter.Arguments = p.arguments()
	}
	switch filter.Name {
	case "default", "d", "defined", "undefined":
		p.guard(of)
	}
	return filter
}

func (p *parser) test(of Expr) Expr {
	negated := p.accept("not")
	test := p.filter(of, "test")
	// One argument needs no brackets, as in "n is divisibleby 3".
	next := p.peek()
	if test.Positional == nil && test.Named == nil &&
		(next.kind == literalToken || next.is("[", "{") || next.kind == nameToken && !next.is("else", "or", "and", "if", "is")) {
		test.Positional = []Expr{p.postfix(p.primary())}
	}
	if negated {
		return &Unary{test.At, "not", test}
	}
	return test
}

func (p *parser) guard(e Expr) {
	switch e := e.(type) {
	case *Attribute:
		p.guard(e.Of)
	case *Item:
		p.guard(e.Of)
	case *Name:
		if p.template.Guarded == nil {
			p.template.Guarded = map[string]bool{}
		}
		p.template.Guarded[e.Name] = true
	}
}

func (p *parser) call(of Expr) *Call {
	call := &Call{of.Offset(), of, p.arguments()}
	if name, ok := of.(*Name); ok && len(call.Positional) > 0 && (name.Name == "lookup" || name.Name == "query" || name.Name == "q") {
		if first, ok := call.Positional[0].(*Const); ok && !strings.Contains(first.Value.Text(), "{") {
			p.template.Plugins = append(p.template.Plugins, Plugin{call.At, "lookup", first.Value.Text()})
		}
	}
	return call
}
