package pyre

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// members spells \d, \s or \w for the inside of brackets, as Python defines them.
func (t *translator) members(letter byte) string {
	sets := [3]string{`\d`, `\s\x1c-\x1f`, `\p{L}\p{N}_`}
	if t.flags&(ASCII|RE2) != 0 {
		sets = [3]string{`0-9`, `\x09-\x0d\x20`, `0-9A-Za-z_`}
	}
	return sets[strings.IndexByte("dsw", letter|0x20)]
}

// escape reads what follows a backslash outside brackets.
func (t *translator) escape() string {
	word := "[" + t.members('w') + "]"
	switch _, octalWidth := octal(t.rest); {
	case t.skip("A"):
		return `\A`
	case t.skip("Z"), t.skip("z"):
		return `\z`
	case t.skip("b"):
		return "(?:(?<=" + word + ")(?!" + word + ")|(?<!" + word + ")(?=" + word + "))"
	case t.skip("B"):
		return "(?:(?<=" + word + ")(?=" + word + ")|(?<!" + word + ")(?!" + word + "))"
	case leading(t.rest, "dsw") > 0:
		return "[" + t.members(byte(t.next())) + "]"
	case leading(t.rest, "DSW") > 0:
		return "[^" + t.members(byte(t.next())) + "]"
	case octalWidth == 0 && leading(t.rest, decimal) > 0:
		digits := t.rest[:min(leading(t.rest, decimal), 2)]
		t.skip(digits)
		return `\k<` + t.reference(digits) + ">"
	}
	return literal(t.character())
}

// character reads what follows a backslash when it stands for one character.
func (t *translator) character() rune {
	if t.rest == "" {
		t.fail("it ends with a backslash")
		return 0
	}
	base, width := 8, min(leading(t.rest, decimal[:8]), 3)
	if kind := strings.IndexByte("xuU", t.rest[0]); kind >= 0 {
		base, width, t.rest = 16, 2<<kind, t.rest[1:]
	} else if simple := strings.IndexByte("abfnrtv", t.rest[0]); simple >= 0 {
		t.next()
		return rune("\a\b\f\n\r\t\v"[simple])
	} else if width == 0 && (isLetter(t.rest[0]) || leading(t.rest, decimal) > 0) {
		t.fail(`the bad escape \%c`, t.rest[0])
		return 0
	} else if width == 0 {
		return t.next()
	}
	code, err := strconv.ParseUint(t.rest[:min(width, len(t.rest))], base, 31)
	if err != nil || len(t.rest) < width || code > utf8.MaxRune {
		t.fail("an incomplete escape")
		return 0
	}
	t.rest = t.rest[width:]
	return rune(code)
}

// class reads what follows an opening square bracket.
func (t *translator) class() string {
	negated := t.skip("^")
	inside := ""
	// \D, \S and \W cannot be spelled among other members, so each becomes an alternative.
	var alternatives []string
	for first := true; first || !t.skip("]"); first = false {
		switch {
		case t.rest == "":
			return t.fail("missing ]")
		case len(t.rest) > 1 && t.rest[0] == '\\' && strings.IndexByte("dswDSW", t.rest[1]) >= 0:
			if letter := t.rest[1]; letter >= 'a' {
				inside += t.members(letter)
			} else {
				alternatives = append(alternatives, "[^"+t.members(letter)+"]")
			}
			if t.rest = t.rest[2:]; strings.HasPrefix(t.rest, "-") && !strings.HasPrefix(t.rest, "-]") {
				return t.fail("a bad range of characters")
			}
		default:
			inside += t.member()
			if len(t.rest) > 1 && t.rest[1] != ']' && t.skip("-") {
				inside += "-" + t.member()
			}
		}
	}
	if alternatives == nil && negated {
		return "[^" + inside + "]"
	} else if inside != "" {
		alternatives = append(alternatives, "["+inside+"]")
	}
	if negated {
		return "(?:(?!" + strings.Join(alternatives, "|") + ")(?s:.))"
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}

func (t *translator) member() string {
	if t.skip(`\`) {
		return literal(t.character())
	}
	return literal(t.next())
}
