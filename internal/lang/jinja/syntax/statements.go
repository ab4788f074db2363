package syntax

// statement reads the tag that word began, short of its last %}. It is nil for a word that begins none.
func (p *parser) statement(word token) Statement {
	switch word.text {
	case "if":
		return p.ifStatement(word)
	case "for":
		return p.forStatement(word)
	case "break", "continue":
		return p.jump(word)
	case "set":
		return p.set(word)
	case "do":
		return &Set{At: word.at, Value: p.tuple(p.expression)}
	case "print":
		return &Print{word.at, p.expression()}
	case "with":
		return p.with(word)
	case "filter":
		return p.filterBlock(word)
	case "autoescape":
		return p.autoescape(word)
	}
	return p.reuseStatement(word)
}

// reuseStatement reads a tag that defines or uses a macro, a block or another template.
func (p *parser) reuseStatement(word token) Statement {
	switch word.text {
	case "macro":
		return p.macro(word)
	case "call":
		return p.callBlock(word)
	case "include":
		return &Include{word.at, p.expression(), p.accept("ignore", "missing"), p.context(true)}
	case "import", "from":
		return p.importStatement(word)
	case "extends":
		return &Extends{word.at, p.expression()}
	case "block":
		return p.block(word)
	}
	return nil
}

func (p *parser) macro(word token) Statement {
	macro := &Macro{At: word.at, Name: p.name()}
	p.parameters(macro)
	p.macroBody(macro, word, "endmacro")
	return macro
}

func (p *parser) jump(word token) Statement {
	if p.loops == 0 {
		p.fail(word.at, "%s is only allowed in a loop", word.text)
	}
	return &Jump{word.at, word.text == "break"}
}

func (p *parser) filterBlock(word token) Statement {
	capture := &Capture{At: word.at}
	filtered := p.filters(p.filter(capture, "filter"))
	capture.Body = p.apart(word, "endfilter")
	return &Print{word.at, filtered}
}

func (p *parser) autoescape(word token) Statement {
	if !p.peek().is("false", "False") {
		p.fail(word.at, "autoescape is not supported. Use the filter escape")
	}
	p.next()
	body, _ := p.enclosed(word, "endautoescape")
	return &With{At: word.at, Body: body}
}

// apart reads a body that is not run in line, so that break cannot leave it.
func (p *parser) apart(word token, end string) []Statement {
	loops := p.loops
	p.loops = 0
	body, _ := p.enclosed(word, end)
	p.loops = loops
	return body
}

func (p *parser) ifStatement(word token) Statement {
	statement := &If{At: word.at, Test: p.tuple(p.or)}
	var end token
	statement.Then, end = p.enclosed(word, "elif", "else", "endif")
	if end.text == "elif" {
		statement.Else = []Statement{p.ifStatement(word)}
	} else if end.text == "else" {
		statement.Else, _ = p.enclosed(word, "endif")
	}
	return statement
}

func (p *parser) forStatement(word token) Statement {
	loop := &For{At: word.at, Target: p.tuple(p.target)}
	p.expect("in")
	loop.Items = p.tuple(p.or)
	if p.accept("if") {
		loop.Test = p.expression()
	}
	loop.Recursive = p.accept("recursive")
	var end token
	p.loops++
	loop.Body, end = p.enclosed(word, "else", "endfor")
	p.loops--
	if end.text == "else" {
		loop.Else, _ = p.enclosed(word, "endfor")
	}
	return loop
}

// target reads one thing that can be assigned to.
func (p *parser) target() Expr {
	target := p.primary()
	if name, ok := target.(*Name); ok && p.accept(".") {
		return p.attribute(name)
	}
	p.checkTarget(target)
	return target
}

func (p *parser) checkTarget(target Expr) {
	if list, ok := target.(*List); ok && list.Tuple {
		for _, item := range list.Items {
			p.checkTarget(item)
		}
	} else if _, ok := target.(*Name); !ok {
		p.fail(target.Offset(), "only a name can be given a value")
	}
}

func (p *parser) set(word token) Statement {
	target := p.tuple(p.target)
	if p.accept("=") {
		return &Set{word.at, target, p.tuple(p.expression)}
	}
	capture := &Capture{At: word.at}
	filtered := p.filters(capture)
	capture.Body = p.apart(word, "endset")
	return &Set{word.at, target, filtered}
}

func (p *parser) with(word token) Statement {
	with := &With{At: word.at}
	for p.peek().kind != tagEnd {
		if len(with.Targets) > 0 {
			p.expect(",")
		}
		with.Targets = append(with.Targets, p.tuple(p.target))
		p.expect("=")
		with.Values = append(with.Values, p.expression())
	}
	with.Body, _ = p.enclosed(word, "endwith")
	return with
}
