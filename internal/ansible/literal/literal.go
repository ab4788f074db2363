// Package literal reads the Python literals that Ansible finds in text: in an INI inventory, in an argument that must be a map,
// and, before 2.19, in whatever a template renders.
package literal

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/value"
)

var (
	scalar = regexp.MustCompile(`^(?:(True|False|None)\b|([-+]?(?:\d+\.\d*|\.\d+|\d+[eE][-+]?\d+)(?:[eE][-+]?\d+)?)` +
		`|([-+]?(?:0[xX][[:xdigit:]]+|0[oO][0-7]+|0[bB][01]+|[1-9][\d_]*|0+)))`)
	quoted = regexp.MustCompile(`^([uUrR]?)(?s:"""(.*?)"""|'''(.*?)'''|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')`)
	// comment takes the white space around it too.
	comment = regexp.MustCompile(`^(?:#.*\s*)+`)
	escape  = regexp.MustCompile(`\\(U[0-9a-fA-F]{8}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\\'"abfnrtv])`)
)

// Unescape decodes the escapes of a Python string, but for the octal and the named ones.
func Unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escape.ReplaceAllStringFunc(text, func(sequence string) string {
		r, _, _, err := strconv.UnquoteChar(sequence, sequence[1])
		if err != nil {
			return sequence
		}
		return string(r)
	})
}

// Parse is Python's ast.literal_eval, with lists for tuples. It is false for a text that is no literal.
func Parse(text string) (value.Value, bool) {
	if text == "" || !strings.ContainsRune(`TFN+-.0123456789"'[({`, rune(text[0])) {
		return value.Null(), false
	}
	// An address is by far the most common value in an inventory, so it is ruled out early.
	startsWithDigit := text[0] >= '0' && text[0] <= '9'
	if startsWithDigit && strings.Count(text, ".") > 1 && !strings.ContainsAny(text, ",#") {
		return value.Null(), false
	}
	return (&parser{rest: text}).whole()
}

// Rendered reads what a template has rendered: a list, a map, True or False. JSON's true, false and null may be in it.
func Rendered(text string) (value.Value, bool) {
	if text != "True" && text != "False" && !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return value.Null(), false
	}
	return (&parser{rest: text, takesJSON: true}).whole()
}

type parser struct {
	rest      string
	takesJSON bool
}

func (p *parser) whole() (value.Value, bool) {
	items, commas, ok := p.items("", 0)
	if !ok || len(items) == 0 {
		return value.Null(), false
	}
	if commas == 0 {
		return items[0], true
	}
	return value.List(items...), true
}

// take passes over a symbol if that is next. "" stands for the end of the text.
func (p *parser) take(symbol string) (found bool) {
	p.skipSpace()
	if symbol == "" {
		return p.rest == ""
	}
	p.rest, found = strings.CutPrefix(p.rest, symbol)
	return found
}

func (p *parser) skipSpace() {
	p.rest = strings.TrimLeft(p.rest, " \t\r\n")
	if strings.HasPrefix(p.rest, "#") {
		p.rest = p.rest[len(comment.FindString(p.rest)):]
	}
}

// items reads up to closer. In a dict, keys and values alternate.
func (p *parser) items(closer string, depth int) (items []value.Value, commas int, ok bool) {
	isDict := closer == "}"
	for !p.take(closer) {
		item, ok := p.value(depth)
		if !ok {
			return nil, 0, false
		}
		items = append(items, item)
		isKey := isDict && len(items)%2 == 1
		if isKey && (item.IsList() || item.IsMap() || !p.take(":")) {
			return nil, 0, false
		}
		if !isKey && !p.take(",") {
			return items, commas, p.take(closer)
		}
		commas++
	}
	return items, commas, !isDict || len(items)%2 == 0
}

func (p *parser) value(depth int) (value.Value, bool) {
	const maxDepth = 100
	switch {
	case depth > maxDepth:
		return value.Null(), false
	case p.take("["):
		items, _, ok := p.items("]", depth+1)
		return value.List(items...), ok
	case p.take("("):
		items, commas, ok := p.items(")", depth+1)
		if len(items) == 1 && commas == 0 {
			return items[0], ok
		}
		return value.List(items...), ok
	case p.take("{"):
		items, _, ok := p.items("}", depth+1)
		var entries value.MapBuilder
		for i := 0; ok && i < len(items); i += 2 {
			entries.Put(items[i], items[i+1])
		}
		return entries.Value(), ok
	}
	return p.leaf()
}

func (p *parser) leaf() (value.Value, bool) {
	switch {
	case p.takesJSON && p.take("true"):
		return value.Bool(true), true
	case p.takesJSON && p.take("false"):
		return value.Bool(false), true
	case p.takesJSON && p.take("null"):
		return value.Null(), true
	}
	if text, ok := p.text(); ok {
		return value.String(text), true
	}
	return p.scalar()
}

// text reads a string. Python joins those that follow each other.
func (p *parser) text() (_ string, found bool) {
	var joined strings.Builder
	for p.rest != "" && strings.IndexByte(`"'uUrR`, p.rest[0]) >= 0 {
		match := quoted.FindStringSubmatch(p.rest)
		if match == nil {
			break
		}
		part := strings.Join(match[2:], "")
		if !strings.EqualFold(match[1], "r") {
			part = Unescape(part)
		}
		joined.WriteString(part)
		found = true
		p.rest = p.rest[len(match[0]):]
		p.skipSpace()
	}
	return joined.String(), found
}

func (p *parser) scalar() (value.Value, bool) {
	// Python refuses a longer integer too.
	const maxDigits = 4300
	match := scalar.FindStringSubmatch(p.rest)
	if match == nil {
		return value.Null(), false
	}
	text, word, float, integer := match[0], match[1], match[2], match[3]
	p.rest = p.rest[len(text):]
	switch {
	case word == "None":
		return value.Null(), true
	case word != "":
		return value.Bool(word == "True"), true
	case float != "":
		f, err := strconv.ParseFloat(float, 64)
		return value.Float(f), err == nil
	case len(integer) > maxDigits:
		return value.Null(), false
	}
	n, ok := new(big.Int).SetString(integer, 0)
	if !ok {
		return value.Null(), false
	}
	return value.BigInt(n), true
}
