package pongo

import (
	"regexp"
	"slices"
	"strings"

	"github.com/runner/runner/internal/source"
)

type pieceKind int

const (
	textPiece    pieceKind = iota
	rawPiece               // a whole raw, verbatim or comment block
	outputPiece            // {{ … }}
	tagPiece               // {% … %}
	commentPiece           // {# … #}
)

// piece is a stretch of a template. Both languages are cut up the same way.
type piece struct {
	kind        pieceKind
	text        string // as written, delimiters included
	line        int
	open, close string // with any whitespace control: "{%-", "-%}"
	tokens      []token
}

type tokenKind int

const (
	noToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	symbolToken
)

type token struct {
	kind tokenKind
	text string
}

var (
	openers   = regexp.MustCompile(`\{[{%#]`)
	tokenForm = regexp.MustCompile(`(?s)^(?:([A-Za-z_]\w*)|(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)|` +
		`("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|(\*\*|//|==|!=|<=|>=|<>|&&|\|\||[^"']))`)
	rawEnd = regexp.MustCompile(`\{%[-+]?\s*end(?:raw|verbatim|comment)\s*[-+]?%\}`)
)

func split(file, text string) ([]piece, error) {
	var pieces []piece
	tokens, depth := 0, 0
	for line := 1; text != ""; {
		next := piece{kind: textPiece, text: text, line: line}
		if at := openers.FindStringIndex(text); at != nil && at[0] > 0 {
			next.text = text[:at[0]]
		} else if at != nil {
			if problem := next.scan(text); problem != "" {
				return nil, source.Errorf(source.Line(file, line), "Invalid template", "%s.", problem)
			}
		}
		tokens += 1 + len(next.tokens)
		depth = max(depth+next.blockNesting(), 0)
		if tokens > maxTokens {
			return nil, source.Errorf(source.Line(file, line), "The template has too many tags",
				"The limit is %d words and signs in them.", maxTokens)
		}
		if depth > maxDepth {
			return nil, source.Errorf(source.Line(file, line), "Tags are nested too deeply", "The limit is %d levels.", maxDepth)
		}
		pieces = append(pieces, next)
		line += strings.Count(next.text, "\n")
		text = text[len(next.text):]
	}
	return pieces, nil
}

// scan reads the tag at the start of text, and says what is wrong with it, if anything.
func (p *piece) scan(text string) string {
	if text[1] == '#' {
		end := strings.Index(text[2:], "#}")
		if end < 0 {
			return "This {# is never closed"
		}
		p.kind, p.text = commentPiece, text[:end+4]
		return ""
	}
	p.kind, p.open = tagPiece, text[:2]
	closer := "%}"
	if text[1] == '{' {
		p.kind, closer = outputPiece, "}}"
	}
	if len(text) > 2 && (text[2] == '-' || text[2] == '+') {
		p.open = text[:3]
	}
	rest, problem := p.scanTokens(text[len(p.open):], closer)
	if problem != "" {
		return problem
	}
	p.text = text[:len(text)-len(rest)]
	if word := p.keyword(); word == "raw" || word == "verbatim" || word == "comment" {
		at := rawEnd.FindStringIndex(rest)
		if at == nil {
			return "This " + word + " block is never closed"
		}
		p.kind, p.text = rawPiece, text[:len(p.text)+at[1]]
	}
	return ""
}

// scanTokens reads the inside of a tag, and returns what follows its closer.
func (p *piece) scanTokens(text, closer string) (rest, problem string) {
	for depth := 0; ; {
		text = strings.TrimLeft(text, " \t\r\n")
		if text == "" {
			return "", "This " + p.open[:2] + " is never closed, or a bracket inside it is not"
		}
		withoutSign := strings.TrimLeft(text[:1], "-+") + text[1:min(3, len(text))]
		if depth == 0 && strings.HasPrefix(withoutSign, closer) {
			p.close = text[:strings.Index(text, closer)+2]
			return text[len(p.close):], ""
		}
		next := p.nextToken(text)
		depth += nesting(next)
		switch {
		case next.kind == noToken:
			return "", "A quote is never closed"
		case depth < 0:
			return "", "This " + next.text + " closes nothing"
		case depth > maxDepth || len(p.tokens) > 100*maxDepth:
			return "", "The expression is too long or nested too deeply"
		}
		p.tokens = append(p.tokens, next)
		text = text[len(next.text):]
	}
}

func (p *piece) nextToken(text string) token {
	at := tokenForm.FindStringSubmatchIndex(text)
	if at == nil {
		return token{}
	}
	next := token{kind: tokenKind(slices.Index(at[2:], 0)/2 + 1), text: text[:at[1]]}
	if next.kind == numberToken && len(p.tokens) > 0 && p.tokens[len(p.tokens)-1].text == "." {
		next.text, _, _ = strings.Cut(next.text, ".") // xs.0.1 holds two indexes
	}
	return next
}

func (p *piece) keyword() string {
	if p.kind != tagPiece || len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0].text
}

// blockNesting is 1 for a tag that opens a block, and -1 for one that closes it.
func (p *piece) blockNesting() int {
	switch word := p.keyword(); word {
	case "if", "for", "macro", "call", "with", "filter", "block", "autoescape", "spaceless", "ifequal", "ifnotequal", "ifchanged", "trans":
		return 1
	case "set":
		if find(p.tokens, "=") < 0 {
			return 1
		}
	default:
		if strings.HasPrefix(word, "end") {
			return -1
		}
	}
	return 0
}

func nesting(t token) int {
	switch t.text {
	case "(", "[", "{":
		return 1
	case ")", "]", "}":
		return -1
	}
	return 0
}

// find returns the first of words that stands outside all brackets, or -1.
func find(tokens []token, words ...string) int {
	depth := 0
	for i, t := range tokens {
		if depth == 0 && slices.Contains(words, t.text) && (i == 0 || tokens[i-1].text != ".") {
			return i
		}
		depth += nesting(t)
	}
	return -1
}

// cursor walks the tokens of one expression.
type cursor struct{ tokens []token }

func (c *cursor) peek(ahead int) token {
	if ahead < len(c.tokens) {
		return c.tokens[ahead]
	}
	return token{}
}

func (c *cursor) next() token {
	t := c.peek(0)
	c.tokens = c.tokens[min(1, len(c.tokens)):]
	return t
}

// group consumes a bracket and its partner, and returns what stands between them.
func (c *cursor) group() []token {
	depth := 0
	for i, t := range c.tokens {
		depth += nesting(t)
		if depth == 0 && i > 0 {
			inside := c.tokens[1:i]
			c.tokens = c.tokens[i+1:]
			return inside
		}
	}
	c.tokens = nil
	return nil
}

func join(tokens []token) string {
	var b strings.Builder
	for i, t := range tokens {
		if i > 0 && t.text != "." && tokens[i-1].text != "." {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}
