package syntax

import "strings"

func (p *parser) parameters(macro *Macro) {
	p.expect("(")
	p.separated(")", func() {
		at, name := p.peek().at, p.name()
		var fallback Expr
		if p.accept("=") {
			fallback = p.expression()
		} else if last := len(macro.Defaults) - 1; last >= 0 && macro.Defaults[last] != nil {
			p.fail(at, "%s needs a default, as the parameter before it has one", name)
		}
		macro.Parameters = append(macro.Parameters, name)
		macro.Defaults = append(macro.Defaults, fallback)
	})
}

func (p *parser) macroBody(macro *Macro, word token, end string) {
	p.macros = append(p.macros, macro)
	macro.Body = p.apart(word, end)
	p.macros = p.macros[:len(p.macros)-1]
}

func (p *parser) callBlock(word token) Statement {
	caller := &Macro{At: word.at, Name: "caller"}
	if p.sees("(") {
		p.parameters(caller)
	}
	call, ok := p.expression().(*Call)
	if !ok {
		p.fail(word.at, "the tag call must call a macro")
	}
	p.macroBody(caller, word, "endcall")
	return &CallBlock{word.at, call, caller}
}

func (p *parser) context(usual bool) bool {
	return p.accept("with", "context") || !p.accept("without", "context") && usual
}

func (p *parser) importStatement(word token) Statement {
	statement := &Import{At: word.at, Template: p.expression()}
	if word.text == "import" {
		p.expect("as")
		statement.As = p.name()
	} else {
		p.expect("import")
		for more := true; more && !p.sees("with", "context") && !p.sees("without", "context"); more = p.accept(",") {
			name := p.name()
			alias := name
			if strings.HasPrefix(name, "_") {
				p.fail(word.at, "a name that starts with _ cannot be imported")
			} else if p.accept("as") {
				alias = p.name()
			}
			statement.Names = append(statement.Names, name)
			statement.Aliases = append(statement.Aliases, alias)
		}
	}
	statement.Context = p.context(false)
	return statement
}

func (p *parser) block(word token) Statement {
	block := &Block{At: word.at, Name: p.name(), Scoped: p.accept("scoped"), Required: p.accept("required")}
	if p.template.Blocks[block.Name] != nil {
		p.fail(word.at, "the block %s is defined twice", block.Name)
	} else if p.template.Blocks == nil {
		p.template.Blocks = map[string]*Block{}
	}
	p.template.Blocks[block.Name] = block
	block.Body = p.apart(word, "endblock")
	p.accept(block.Name)
	return block
}
