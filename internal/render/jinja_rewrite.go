package render

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// jinjaRewriter spells out what gonja gets wrong or lacks: an inline "if" inside an expression,
// negative indexes, backslashes in strings, and undefined values that pass through filters.
type jinjaRewriter struct {
	// inVariable means that backslashes inside {{ }} are literal, as Ansible has it.
	inVariable bool
	literal    bool
	// names is every name that is read; true for those that are never bound or guarded.
	names map[string]bool
	safe  map[string]bool
	// mutated holds the names that are appended to or updated, which must outlive the scope of a loop.
	mutated map[string]bool
}

func (w *jinjaRewriter) rewrite(file, text string) (string, error) {
	// Jinja drops the last newline of every template; runJinja puts back that of the outermost, as Ansible does.
	pieces, err := split(file, strings.TrimSuffix(text, "\n"))
	if err != nil {
		return "", err
	}
	w.names = map[string]bool{}
	w.safe = map[string]bool{"loop": true, "caller": true, "varargs": true, "kwargs": true}
	w.mutated = map[string]bool{}
	for _, p := range pieces {
		for i := 0; i+3 < len(p.tokens); i++ {
			if p.tokens[i+1].text == "." && isMutator(p.tokens[i+2].text) && p.tokens[i+3].text == "(" {
				w.mutated[p.tokens[i].text] = true
			}
		}
	}
	var out strings.Builder
	for _, p := range pieces {
		w.literal = w.inVariable && p.kind == outputPiece
		newlines := strings.Repeat("\n", strings.Count(p.text, "\n"))
		switch {
		case p.kind == outputPiece:
			fmt.Fprintf(&out, "%s _out(%s)%s %s", p.open, w.expression(p.tokens), newlines, p.close)
		case p.keyword() == "macro":
			fmt.Fprintf(&out, "%s %s%s %%}{%% set _ = _enter() %s", p.open, w.tag(p), newlines, p.close)
		case p.keyword() == "endmacro":
			fmt.Fprintf(&out, "%s set _ = _leave(0, 0) %%}{%% endmacro%s %s", p.open, newlines, p.close)
		case p.keyword() == "include":
			fmt.Fprintf(&out, "%s set _ = _enter() %%}{%% %s%s %%}{%% set _ = _included() %s", p.open, w.tag(p), newlines, p.close)
		case p.kind == tagPiece:
			fmt.Fprintf(&out, "%s %s%s %s", p.open, w.tag(p), newlines, p.close)
		case p.kind == textPiece:
			out.WriteString(metered(p.text, "_plain("))
		default:
			out.WriteString(p.text)
		}
	}
	for name := range w.names {
		w.names[name] = !w.safe[name]
	}
	return out.String(), nil
}

func (w *jinjaRewriter) bind(tokens []token) string {
	for _, t := range tokens {
		if t.kind == nameToken {
			w.names[t.text], w.safe[t.text] = true, true
		}
	}
	return join(tokens)
}

func (w *jinjaRewriter) tag(p piece) string {
	switch keyword := p.keyword(); keyword {
	case "":
		return ""
	case "if", "elif", "do":
		return keyword + " " + w.expression(p.tokens[1:])
	case "set":
		if at := find(p.tokens, "="); at > 0 {
			assigned := w.expression(p.tokens[at+1:])
			if at == 2 && w.mutated[p.tokens[1].text] {
				assigned = "_box(" + assigned + ")"
			}
			return "set " + w.bind(p.tokens[1:at]) + " = " + assigned
		}
	case "for":
		if in := find(p.tokens, "in"); in > 0 {
			over, tail := p.tokens[in+1:], ""
			if at := find(over, "recursive"); at >= 0 {
				over, tail = over[:at], " recursive"
			}
			if at := find(over, "if"); at >= 0 {
				over, tail = over[:at], " if _sure("+w.expression(over[at+1:])+")"+tail
			}
			return "for " + w.bind(p.tokens[1:in]) + " in _over(" + w.expression(over) + ")" + tail
		}
	}
	return p.keyword() + " " + w.bind(p.tokens[1:])
}

func (w *jinjaRewriter) expression(tokens []token) string {
	var out strings.Builder
	for {
		at := find(tokens, ",", ":", "=")
		if at < 0 {
			return out.String() + w.conditional(tokens)
		}
		if tokens[at].text == "=" {
			out.WriteString(join(tokens[:at]))
		} else {
			out.WriteString(w.conditional(tokens[:at]))
		}
		out.WriteString(tokens[at].text + " ")
		tokens = tokens[at+1:]
	}
}

func (w *jinjaRewriter) conditional(tokens []token) string {
	at := find(tokens, "if")
	if at <= 0 {
		return w.operators(tokens)
	}
	condition, otherwise := tokens[at+1:], "''"
	if end := find(condition, "else"); end >= 0 {
		condition, otherwise = condition[:end], w.conditional(condition[end+1:])
	}
	return fmt.Sprintf("_item(((%s) and [%s]) or [%s], 0, '')", w.operators(condition), w.operators(tokens[:at]), otherwise)
}

func (w *jinjaRewriter) operators(tokens []token) string {
	var parts []string
	for c := (&cursor{tokens}); len(c.tokens) > 0; {
		t := c.peek(0)
		if t.kind == symbolToken && nesting(t) != 1 || slices.Contains([]string{"and", "or", "not", "in"}, t.text) {
			parts = append(parts, c.next().text)
			continue
		}
		operand := w.operand(c)
		if t.kind == stringToken && c.peek(0).text == "%" {
			c.next()
			operand = "_percent(" + operand + ", " + w.operand(c) + ")"
		}
		before := ""
		if len(parts) > 0 && enlarges(parts[len(parts)-1]) {
			before = parts[len(parts)-1]
		}
		if before != "" || enlarges(c.peek(0).text) {
			operand = "_term(" + operand + ", '" + before + "')"
		}
		parts = append(parts, operand)
	}
	return strings.Join(parts, " ")
}

func enlarges(operator string) bool { return operator == "~" || operator == "+" || operator == "*" }

func (w *jinjaRewriter) operand(c *cursor) string {
	first := c.peek(0).text
	operand := w.primary(c)
	// What extract takes from hostvars stays lazy for as long as only filters follow that look at single attributes.
	lazy := 0
	for {
		switch {
		case c.peek(0).text == "|":
			c.next()
			name, arguments := w.call(c)
			if name != "selectattr" && name != "rejectattr" && (name != "map" || find(arguments, "attribute") != 0) {
				operand, lazy = forced(operand, lazy), 0
			}
			if name == "extract" || name == "map" && len(arguments) > 0 && strings.Contains(arguments[0].text, "extract") {
				lazy = 1
			}
			if name == "default" || name == "d" {
				// Inside a list, a fallback that is itself undefined fails only if it is used.
				w.safe[first], arguments = true, w.deferFirst(arguments)
			}
			operand = fmt.Sprintf("(%s | %s(%s))", operand, name, w.expression(arguments))
		case c.peek(0).text == "is":
			operand, lazy = w.test(c, first, forced(operand, lazy)), 0
		default:
			return forced(operand, lazy)
		}
	}
}

func (w *jinjaRewriter) deferFirst(arguments []token) []token {
	end := find(arguments, ",")
	if end < 0 {
		end = len(arguments)
	}
	for _, t := range arguments[:end] {
		w.safe[t.text] = true
	}
	return slices.Concat([]token{{symbolToken, "["}}, arguments[:end], []token{{symbolToken, "]"}}, arguments[end:])
}

// call reads a filter's or test's name, without its collection, and its arguments.
func (w *jinjaRewriter) call(c *cursor) (name string, arguments []token) {
	name = c.next().text
	if name == "ansible" || name == "community" {
		for c.peek(0).text == "." {
			c.next()
			name = c.next().text
		}
	}
	if c.peek(0).text == "(" {
		arguments = c.group()
	}
	return name, arguments
}

func (w *jinjaRewriter) test(c *cursor, first, operand string) string {
	c.next()
	negate := ""
	if c.peek(0).text == "not" {
		negate = c.next().text + " "
	}
	name, tokens := w.call(c)
	arguments := w.expression(tokens)
	if next := c.peek(0); tokens == nil && next.kind != noToken && (next.kind != symbolToken || next.text == "[") &&
		!slices.Contains([]string{"and", "or", "not", "in", "is"}, next.text) {
		arguments = w.primary(c)
	}
	if name == "defined" || name == "undefined" {
		w.safe[first] = true
	}
	return fmt.Sprintf("(%s(%s | _test('%s'%s)))", negate, operand, strings.ToLower(name), prefixed(arguments))
}

func (w *jinjaRewriter) primary(c *cursor) string {
	var text string
	t := c.peek(0)
	switch {
	case nesting(t) == 1:
		text = t.text + w.expression(c.group()) + map[string]string{"(": ")", "[": "]", "{": "}"}[t.text]
	case t.kind == stringToken:
		text = w.quoted(c.next().text)
	case t.text == "none":
		c.next()
		text = "None"
	default:
		text = c.next().text
		if t.kind == nameToken && !slices.Contains([]string{"true", "false", "True", "False", "None"}, text) {
			w.names[text] = true
			w.safe[text] = w.safe[text] || c.peek(0).text == "("
			if w.mutated[text] && !isMutator(c.peek(1).text) {
				text = "_sure(" + text + ")"
			}
		}
	}
	// hostvars stays lazy while it is indexed, or handed to the extract filter as an argument.
	lazy := 0
	if t.text == "hostvars" {
		lazy = 2
	}
	for path := strings.Trim(t.text, `"'([{`); ; lazy-- {
		switch next := c.peek(0).text; {
		case next == "(":
			text += "(" + w.expression(c.group()) + ")"
			if t.text == "loop" || t.text == "self" {
				text = "_leave(_enter(), " + text + ")"
			}
		case next == "." && c.peek(2).text == "(" && isMutator(c.peek(1).text):
			c.next()
			text = fmt.Sprintf("_mutate(%s, '%s', %s)", text, c.next().text, w.expression(c.group()))
		case next == "." && c.peek(2).text == "(":
			c.next()
			text = forced(text, lazy) + "." + c.next().text
			lazy = 0
		case next == ".":
			c.next()
			key := c.next().text
			text = fmt.Sprintf("_item(%s, '%s', %s)", text, key, w.text(path))
			path = path + "." + key
		case next == "[":
			inside := c.group()
			if find(inside, ":") >= 0 {
				text += "[" + w.expression(inside) + "]"
			} else {
				text = fmt.Sprintf("_item(%s, %s, %s)", text, w.expression(inside), w.text(path))
				path = path + "[" + join(inside) + "]"
			}
		case lazy == 2 && len(c.tokens) == 0:
			return text
		default:
			return forced(text, lazy)
		}
	}
}

func isMutator(method string) bool {
	return method == "append" || method == "extend" || method == "update"
}

func forced(text string, lazy int) string {
	if lazy > 0 {
		return "_sure(" + text + ")"
	}
	return text
}

var pythonEscape = regexp.MustCompile(`\\(?:[\\'"ntr0]|x[[:xdigit:]]{2}|u[[:xdigit:]]{4})`)

func (w *jinjaRewriter) quoted(literal string) string {
	quote, body := literal[:1], literal[1:len(literal)-1]
	if w.literal {
		return w.text(strings.ReplaceAll(body, `\`+quote, quote))
	}
	return w.text(pythonEscape.ReplaceAllStringFunc(body, func(escape string) string {
		if r, _, _, err := strconv.UnquoteChar(escape, escape[1]); err == nil {
			return string(r)
		}
		return "\x00"
	}))
}

// text writes a string in a form that gonja's lexer cannot misread.
func (w *jinjaRewriter) text(body string) string {
	if strings.ContainsFunc(body, func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`\'"{}`, r) }) {
		return "_text('" + hex.EncodeToString([]byte(body)) + "')"
	}
	return "'" + body + "'"
}
