package pongo

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flosch/pongo2/v6"

	"github.com/runner/runner/internal/source"
)

// site is one use of a name or a function, which the rewritten text refers to by number.
type site struct {
	name string
	file string
	line int
}

// mark ties a place in the rewritten text to the line that it came from.
type mark struct{ offset, line int }

type pongoRewriter struct {
	template *pongoTemplate
	file     string
	line     int
	macros   map[string]bool
	problems source.Problems
}

func (w *pongoRewriter) refuse(summary, detail string) {
	w.problems = append(w.problems, source.Errorf(source.Line(w.file, w.line), summary, "%s", detail))
}

func (w *pongoRewriter) site(name string) string {
	w.template.sites = append(w.template.sites, site{name, w.file, w.line})
	return strconv.Itoa(len(w.template.sites) - 1)
}

func (w *pongoRewriter) rewrite(text string) (string, []mark, error) {
	pieces, err := split(w.file, text)
	if err != nil {
		return "", nil, err
	}
	trimAroundTags(pieces)
	w.macros = macroNames(pieces)
	var out strings.Builder
	var marks []mark
	for _, p := range pieces {
		w.line = p.line
		marks = append(marks, mark{out.Len(), p.line})
		switch p.kind {
		case outputPiece:
			out.WriteString(w.output(p))
		case tagPiece:
			out.WriteString("{% " + w.tag(p) + " %}")
		case textPiece, rawPiece:
			out.WriteString(w.text(p))
		case commentPiece:
		}
	}
	return out.String(), marks, w.problems.Err()
}

func macroNames(pieces []piece) map[string]bool {
	names := map[string]bool{}
	for _, p := range pieces {
		for i, t := range p.tokens {
			if p.keyword() == "import" || p.keyword() == "macro" && i == 1 {
				names[t.text] = true
			}
		}
	}
	return names
}

func (w *pongoRewriter) output(p piece) string {
	if at := find(p.tokens, "or", "||"); at >= 0 && at+1 < len(p.tokens) && p.tokens[at+1].kind != nameToken {
		w.refuse(`"or" gives true or false in pongo2`, "For a fallback, write coalesce(a, b) or a|default:b.")
	}
	return fmt.Sprintf("{{ _out(%s, %s) }}", w.site(""), w.oneExpression(p.tokens))
}

func (w *pongoRewriter) text(p piece) string {
	// Trimming may have brought a brace next to a tag.
	if before, ok := strings.CutSuffix(p.text, "{"); ok {
		p.text = before + "{% templatetag openbrace %}"
	}
	if p.kind == textPiece && len(p.text) >= longText {
		return metered(p.text, "_plain("+w.site("")+", ")
	}
	return p.text
}

// trimAroundTags honours "-", and removes the line of a tag that stands alone on it.
func trimAroundTags(pieces []piece) {
	// The tags on both sides of a text see it as it was written.
	alone := make([]bool, len(pieces))
	for i := range pieces {
		alone[i] = standsAlone(pieces, i)
	}
	for i, p := range pieces {
		if i > 0 {
			pieces[i-1].trimEnd(strings.HasSuffix(p.open, "-"), alone[i])
		}
		if i+1 < len(pieces) {
			pieces[i+1].trimStart(strings.HasPrefix(p.close, "-"), alone[i])
		}
	}
}

// standsAlone reports whether a piece is a tag or a comment with nothing else on its line.
func standsAlone(pieces []piece, i int) bool {
	if pieces[i].kind != tagPiece && pieces[i].kind != commentPiece {
		return false
	}
	startsLine, endsLine := i == 0, i == len(pieces)-1
	if !startsLine && pieces[i-1].kind == textPiece {
		before := strings.TrimRight(pieces[i-1].text, " \t")
		startsLine = strings.HasSuffix(before, "\n") || i == 1 && before == ""
	}
	if !endsLine && pieces[i+1].kind == textPiece {
		endsLine = strings.HasPrefix(strings.TrimLeft(pieces[i+1].text, " \t"), "\n")
	}
	return startsLine && endsLine
}

func (p *piece) trimEnd(allSpace, indentation bool) {
	switch {
	case p.kind != textPiece:
	case allSpace:
		p.text = strings.TrimRight(p.text, " \t\n")
	case indentation:
		p.text = strings.TrimRight(p.text, " \t")
	}
}

func (p *piece) trimStart(allSpace, restOfLine bool) {
	switch {
	case p.kind != textPiece:
	case allSpace:
		p.text = strings.TrimLeft(p.text, " \t\n")
	case restOfLine:
		_, p.text, _ = strings.Cut(p.text, "\n")
	}
}

func (w *pongoRewriter) tag(p piece) string {
	keyword := p.keyword()
	if keyword == "" {
		return ""
	}
	rest := p.tokens[1:]
	switch keyword {
	case "if", "elif", "set", "with", "ifequal", "ifnotequal", "firstof", "ifchanged", "cycle":
		return keyword + " " + w.expression(rest)
	case "include", "import", "extends":
		if len(rest) == 0 || rest[0].kind != stringToken {
			w.refuse("The name of a template must be written out", `Write {% `+keyword+` "name.tpl" %}.`)
		} else if keyword == "include" {
			// "only" would hide the look-up functions from the included template.
			rest = slices.DeleteFunc(slices.Clone(rest), func(t token) bool { return t.text == "only" })
			return "include " + rest[0].text + " " + w.expression(rest[1:])
		}
	case "for":
		in := find(rest, "in")
		if in < 0 {
			break
		}
		over, order := rest[in+1:], ""
		for len(over) > 1 && (over[len(over)-1].text == "sorted" || over[len(over)-1].text == "reversed") {
			over, order = over[:len(over)-1], " "+over[len(over)-1].text+order
		}
		if in == 1 {
			return fmt.Sprintf("for %s in _items(%s, %s)%s", rest[0].text, w.site(""), w.oneExpression(over), order)
		}
		return fmt.Sprintf("for %s in _pairs(%s, %s)%s sorted", join(rest[:in]), w.site(""), w.oneExpression(over),
			strings.ReplaceAll(order, " sorted", ""))
	case "ssi", "now", "lorem":
		w.refuse("The tag "+keyword+" is not allowed", "A template gives the same text on every run, from its variables alone.")
	}
	return join(p.tokens)
}

func isPongoKeyword(word string) bool {
	return slices.Contains([]string{"and", "or", "not", "in", "as", "with", "if_exists", "silent"}, word)
}

// oneExpression is for a place that becomes one argument of a call, where the library would take any number.
func (w *pongoRewriter) oneExpression(tokens []token) string {
	if len(tokens) == 0 {
		w.refuse("An expression is missing", "Write a variable or a value here.")
	} else if find(tokens, ",") >= 0 {
		w.refuse("Only one value can stand here", "For a list, write [a, b].")
	}
	return w.expression(tokens)
}

func (w *pongoRewriter) expression(tokens []token) string {
	var parts []string
	for c := (&cursor{tokens}); len(c.tokens) > 0; {
		t := c.peek(0)
		binding := t.kind == nameToken && (c.peek(1).text == "=" || len(parts) > 0 && parts[len(parts)-1] == "as")
		if binding || isPongoKeyword(t.text) || t.kind == symbolToken && t.text != "(" && t.text != "[" {
			parts = append(parts, c.next().text)
			continue
		}
		if slices.Contains([]string{"if", "else", "is"}, t.text) {
			w.refuse(`"`+t.text+`" inside an expression is Jinja, not pongo2`, "Use {% if %} or defined(x), or name the file *.j2.")
		}
		parts = append(parts, w.filtered(c))
	}
	return strings.Join(parts, " ")
}

func (w *pongoRewriter) filtered(c *cursor) string {
	operand := w.operand(c)
	for c.peek(0).text == "|" && c.peek(1).kind == nameToken {
		c.next()
		name, argument := c.next().text, ""
		if c.peek(0).text == ":" {
			c.next()
			argument = w.operand(c)
		} else if c.peek(0).text == "(" {
			w.refuse("A pongo2 filter takes its argument after a colon", fmt.Sprintf("Write x|%s:argument, or name the file *.j2.", name))
		}
		switch {
		case name == "default" || name == "default_if_none":
			operand = fmt.Sprintf("_default(%s, %s, %s)", w.site(name), lenient(operand), argument)
		case name == "safe":
		case name == "random":
			w.refuse("The filter random is not allowed", "A template gives the same text on every run.")
		case pongo2.FilterExists(name):
			operand = fmt.Sprintf("_filter(%s, %s%s)", w.site(name), operand, prefixed(argument))
		default:
			operand = fmt.Sprintf("_call(%s, %s%s)", w.site(name), operand, prefixed(argument))
		}
	}
	return operand
}

func prefixed(arguments string) string {
	if arguments == "" {
		return ""
	}
	return ", " + arguments
}

// lenient makes a look-up give null where it would have failed.
func lenient(operand string) string {
	if rest, ok := strings.CutPrefix(operand, "_get("); ok {
		return "_try(" + rest
	}
	return operand
}

func (w *pongoRewriter) operand(c *cursor) string {
	switch t := c.peek(0); {
	case t.text == "(":
		return "(" + w.expression(c.group()) + ")"
	case t.text == "[":
		return "_list(" + w.site("") + prefixed(w.expression(c.group())) + ")"
	case t.text == "-":
		c.next()
		return "-" + c.next().text
	case t.kind != nameToken || t.text == "true" || t.text == "false":
		return c.next().text
	}
	name := c.next().text
	root := name
	switch {
	case name == "forloop":
		for c.peek(0).text == "." {
			c.next()
			field := c.next().text
			if !slices.Contains([]string{"Counter", "Counter0", "Revcounter", "Revcounter0", "First", "Last", "Parentloop"}, field) {
				w.refuse("forloop has no "+field, "It has Counter, Counter0, Revcounter, Revcounter0, First, Last and Parentloop.")
			}
			root += "." + field
		}
		return root
	case name == "loop" && c.peek(0).text == ".":
		w.refuse("loop is Jinja, not pongo2", "Write forloop.Counter, forloop.First or forloop.Last, or name the file *.j2.")
	case c.peek(0).text != "(":
	case w.macros[name]:
		return fmt.Sprintf("_leave(_enter(%s), %s(%s))", w.site(name), name, w.expression(c.group()))
	case name == "defined":
		return "_defined(" + w.site(name) + ", " + lenient(w.oneExpression(c.group())) + ")"
	default:
		root = "_call(" + w.site(name) + prefixed(w.expression(c.group())) + ")"
	}
	return "_get(" + w.site(name) + ", " + root + w.keys(c) + ")"
}

func (w *pongoRewriter) keys(c *cursor) string {
	keys := ""
	for {
		switch c.peek(0).text {
		case "[":
			keys += ", " + w.oneExpression(c.group())
		case ".":
			c.next()
			key := c.next().text
			if c.peek(0).text == "(" {
				w.refuse(key+"() is Jinja, not pongo2",
					"Write {% for k, v in m %} for a map, call functions as name(x), or name the file *.j2.")
			}
			keys += ", " + strconv.Quote(key)
		default:
			return keys
		}
	}
}
