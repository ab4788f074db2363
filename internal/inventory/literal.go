package inventory

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/value"
)

var pythonScalar = regexp.MustCompile(`^(?:(True|False|None)\b|([-+]?(?:\d+\.\d*|\.\d+|\d+[eE][-+]?\d+)(?:[eE][-+]?\d+)?)` +
	`|([-+]?(?:0[xX][[:xdigit:]]+|0[oO][0-7]+|0[bB][01]+|[1-9][\d_]*|0+))|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'))`)

const maxLiteralDepth = 100

// pythonLiteral types an INI value as Ansible does: whatever is not a Python literal stays text.
func pythonLiteral(text string) (value.Value, bool) {
	if text == "" || !strings.ContainsRune(`TFN+-.0123456789"'[({`, rune(text[0])) {
		return value.Null(), false
	}
	if text[0] >= '0' && text[0] <= '9' && strings.Count(text, ".") > 1 && !strings.ContainsAny(text, ",#") {
		return value.Null(), false // an address, by far the most common value
	}
	p := literalParser{rest: text}
	items, commas, ok := p.items("", 0)
	if !ok || len(items) == 0 {
		return value.Null(), false
	} else if commas == 0 {
		return items[0], true
	}
	return value.List(items...), true
}

type literalParser struct{ rest string }

func (p *literalParser) take(symbol string) bool {
	p.rest = strings.TrimLeft(p.rest, " \t")
	if symbol == "" {
		return p.rest == "" || p.rest[0] == '#'
	}
	var ok bool
	p.rest, ok = strings.CutPrefix(p.rest, symbol)
	return ok
}

// items reads up to closer. In a dict, keys and values alternate.
func (p *literalParser) items(closer string, depth int) (items []value.Value, commas int, ok bool) {
	for !p.take(closer) {
		item, ok := p.value(depth)
		items = append(items, item)
		if !ok {
			return nil, 0, false
		}
		if closer == "}" && len(items)%2 == 1 {
			if !p.take(":") {
				return nil, 0, false
			}
		} else if !p.take(",") {
			return items, commas, p.take(closer)
		}
		commas++
	}
	return items, commas, closer != "}" || len(items)%2 == 0
}

func (p *literalParser) value(depth int) (value.Value, bool) {
	switch {
	case depth > maxLiteralDepth:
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
	match := pythonScalar.FindStringSubmatch(p.rest)
	if match == nil {
		return value.Null(), false
	}
	p.rest = p.rest[len(match[0]):]
	switch text := match[0]; {
	case text == "None":
		return value.Null(), true
	case match[1] != "":
		return value.Bool(text == "True"), true
	case match[2] != "":
		f, err := strconv.ParseFloat(text, 64)
		return value.Float(f), err == nil
	case match[3] != "":
		n, err := strconv.ParseInt(text, 0, 64)
		return value.Int(n), err == nil
	}
	body := match[0][1 : len(match[0])-1]
	return value.String(strings.NewReplacer(`\\`, `\`, `\n`, "\n", `\t`, "\t", `\'`, "'", `\"`, `"`).Replace(body)), true
}
