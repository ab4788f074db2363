package syntax

import (
	"fmt"
	"slices"
	"strings"
)

const maxDepth = 100

// Parse reads a template. The error is an *Error.
func Parse(text string, options Options) (t *Template, err error) {
	defer recoverError(&err)
	text = withLineFeeds(text)
	t = &Template{Source: text, Newlines: len(text) - len(strings.TrimRight(text, "\n")), Newline: options.Newline}
	l := lexer{Options: options, text: text}
	l.at = l.readHeader(text)
	t.Inherited = l.Options
	t.Inherited.LiteralBackslashes = false
	t.Inherited.HeaderIsText = true
	t.HeaderNewline = l.Newline
	if !l.KeepTrailingNewline && l.at < len(text) {
		l.text = strings.TrimSuffix(text, "\n")
	}
	l.scan()
	t.Body, _ = newParser(t, &l).body(token{})
	return t, nil
}

// ParseExpression reads a bare expression, as a template that prints it. The error is an *Error.
func ParseExpression(text string) (t *Template, err error) {
	defer recoverError(&err)
	t = &Template{Source: withLineFeeds(text), Inherited: Defaults()}
	t.Inherited.HeaderIsText = true
	l := lexer{Options: Defaults(), text: t.Source}
	l.scanWords(0, endOfText)
	p := newParser(t, &l)
	t.Body = []Statement{&Print{0, p.expression()}}
	p.expectKind(endOfText, "the end of the expression")
	return t, nil
}

func withLineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

type parser struct {
	template *Template
	// tokens is what is left. The last is always endOfText.
	tokens []token
	// blocks and brackets count the nesting, and loops those in which break is allowed.
	blocks, brackets, loops int
	// macros are those whose body is being read.
	macros []*Macro
}

func newParser(t *Template, l *lexer) *parser {
	l.emit(endOfText, len(l.text), "")
	return &parser{template: t, tokens: l.tokens}
}

func (p *parser) fail(at At, format string, args ...any) {
	failAt(p.template.Source, at, format, args...)
}

func (p *parser) peek() *token { return &p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if t.kind != endOfText {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (t *token) is(words ...string) bool {
	return (t.kind == nameToken || t.kind == signToken) && slices.Contains(words, t.text)
}

// sees reports whether these words or signs come next.
func (p *parser) sees(words ...string) bool {
	for i, word := range words {
		if !p.tokens[i].is(word) {
			return false
		}
	}
	return true
}

func (p *parser) accept(words ...string) bool {
	found := p.sees(words...)
	if found {
		p.tokens = p.tokens[len(words):]
	}
	return found
}

func (p *parser) unexpected(wanted string) {
	found := fmt.Sprintf("%q", p.peek().text)
	if p.peek().kind == overLimit {
		p.fail(p.peek().at, "the template has too many tags. The limit is %d words and signs in them", maxTokens)
	} else if p.peek().kind == endOfText {
		found = "the end of the text"
	} else if p.peek().literal.IsString() {
		found = "a string"
	}
	p.fail(p.peek().at, "expected %s, but found %s", wanted, found)
}

func (p *parser) expect(word string) {
	if !p.accept(word) {
		p.unexpected(fmt.Sprintf("%q", word))
	}
}

func (p *parser) expectKind(kind tokenKind, wanted string) token {
	if p.peek().kind != kind {
		p.unexpected(wanted)
	}
	return p.next()
}

func (p *parser) name() string { return p.expectKind(nameToken, "a name").text }

func (p *parser) endTag() { p.expectKind(tagEnd, "the end of the tag") }

// separated reads items with commas between them, up to and with closer.
func (p *parser) separated(closer string, item func()) {
	for !p.accept(closer) {
		item()
		if !p.accept(",") && !p.sees(closer) {
			p.unexpected(fmt.Sprintf(`"," or %q`, closer))
		}
	}
}

// enclosed reads the end of the tag that opener began, and the statements up to a tag that starts with one of ends.
func (p *parser) enclosed(opener token, ends ...string) ([]Statement, token) {
	p.accept(":")
	p.endTag()
	p.blocks++
	if p.blocks > maxDepth {
		p.fail(opener.at, "blocks are nested too deeply. The limit is %d", maxDepth)
	}
	defer func() { p.blocks-- }()
	return p.body(opener, ends...)
}

func (p *parser) body(opener token, ends ...string) (statements []Statement, end token) {
	for {
		switch t := p.next(); t.kind {
		case textToken:
			statements = append(statements, &Text{t.at, t.text})
		case printStart:
			statements = append(statements, &Print{t.at, p.tuple(p.expression)})
			p.expectKind(printEnd, "the end of the expression")
		case tagStart:
			word := p.expectKind(nameToken, "the name of a tag")
			if word.is(ends...) {
				return statements, word
			}
			statement := p.statement(word)
			if statement == nil && len(ends) > 0 {
				p.fail(word.at, "unknown tag %q. The open %s ends with %s", word.text, opener.text, ends[len(ends)-1])
			} else if statement == nil {
				p.fail(word.at, "unknown tag %q, or the tag that it belongs to is missing", word.text)
			}
			statements = append(statements, statement)
			p.endTag()
		default:
			if len(ends) > 0 {
				p.fail(opener.at, "this %s has no %s", opener.text, ends[len(ends)-1])
			}
			return statements, t
		}
	}
}
