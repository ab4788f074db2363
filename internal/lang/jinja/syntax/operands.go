package syntax

import (
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// nested counts one more open bracket, until its result is called.
func (p *parser) nested() func() {
	p.brackets++
	if p.brackets > maxDepth {
		p.fail(p.peek().at, "brackets are nested too deeply. The limit is %d", maxDepth)
	}
	return func() { p.brackets-- }
}

func (p *parser) primary() Expr {
	defer p.nested()()
	at := p.peek().at
	switch {
	case p.peek().kind == nameToken:
		return p.word(p.next())
	case p.peek().literal.IsString():
		var joined strings.Builder
		for p.peek().literal.IsString() {
			joined.WriteString(p.next().literal.AsString())
		}
		return &Const{at, value.String(joined.String())}
	case p.peek().kind == literalToken:
		return &Const{at, p.next().literal}
	case p.accept("(", ")"):
		return &List{At: at, Tuple: true}
	case p.accept("("):
		inner := p.tuple(p.expression)
		p.expect(")")
		return inner
	case p.accept("["):
		list := &List{At: at}
		p.separated("]", func() { list.Items = append(list.Items, p.expression()) })
		return list
	case p.accept("{"):
		dict := &Dict{At: at}
		p.separated("}", func() {
			dict.Keys = append(dict.Keys, p.expression())
			p.expect(":")
			dict.Values = append(dict.Values, p.expression())
		})
		return dict
	}
	p.unexpected("an expression")
	return nil
}

func (p *parser) word(t token) Expr {
	switch t.text {
	case "true", "True", "false", "False":
		return &Const{t.at, value.Bool(t.is("true", "True"))}
	case "none", "None":
		return &Const{At: t.at}
	}
	for _, macro := range p.macros {
		macro.Varargs = macro.Varargs || t.text == "varargs"
		macro.Kwargs = macro.Kwargs || t.text == "kwargs"
		macro.Caller = macro.Caller || t.text == "caller"
	}
	return &Name{t.at, t.text}
}

func (p *parser) postfix(e Expr) Expr {
	for {
		switch {
		case p.sees("("):
			e = p.call(e)
		case p.accept("["):
			e = p.subscript(e)
		case !p.accept("."):
			return e
		case p.peek().literal.Kind() == value.IntKind:
			e = &Item{e.Offset(), e, p.primary()}
		default:
			p.template.Mutates = p.template.Mutates ||
				p.peek().is("append", "extend", "insert", "remove", "reverse", "sort", "update", "setdefault", "pop", "popitem", "clear")
			e = p.attribute(e)
		}
	}
}

func (p *parser) attribute(of Expr) *Attribute {
	isMapMethod := p.peek().is("items", "keys", "values", "get", "copy", "fromkeys", "update", "setdefault", "pop", "popitem", "clear")
	return &Attribute{At: of.Offset(), Of: of, Name: p.name(), IsMapMethod: isMapMethod}
}

func (p *parser) subscript(of Expr) Expr {
	defer p.nested()()
	var bounds [3]Expr
	colons := 0
	for ; ; colons++ {
		if !p.sees(":") && (colons == 0 || !p.sees("]")) {
			bounds[colons] = p.tuple(p.expression)
		}
		if colons == 2 || !p.accept(":") {
			break
		}
	}
	p.expect("]")
	if colons == 0 {
		return &Item{of.Offset(), of, bounds[0]}
	}
	return &Slice{of.Offset(), of, bounds}
}

func (p *parser) arguments() (a Arguments) {
	defer p.nested()()
	p.expect("(")
	p.separated(")", func() {
		switch next := p.peek(); {
		case a.StarStar != nil:
			p.fail(next.at, "no argument can follow **")
		case p.accept("**"):
			a.StarStar = p.expression()
		case a.Star == nil && p.accept("*"):
			a.Star = p.expression()
		case next.kind == nameToken && p.tokens[1].is("="):
			if slices.Contains(a.Names, next.text) {
				p.fail(next.at, "the argument %s is given twice", next.text)
			}
			a.Names = append(a.Names, p.name())
			p.expect("=")
			a.Named = append(a.Named, p.expression())
		case a.Named != nil || a.Star != nil:
			p.fail(next.at, "an argument without a name must come before those with one")
		default:
			a.Positional = append(a.Positional, p.expression())
		}
	})
	return a
}
