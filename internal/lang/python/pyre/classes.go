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
	if kind := strings.IndexByte("xuU", t.rest[0]); kind >= 0 {
		t.next()
		return t.code(16, 2<<kind)
	}
	if simple := strings.IndexByte("abfnrtv", t.rest[0]); simple >= 0 {
		t.next()
		return rune("\a\b\f\n\r\t\v"[simple])
	}
	if width := min(leading(t.rest, decimal[:8]), 3); width > 0 {
		return t.code(8, width)
	}
	if isLetter(t.rest[0]) || leading(t.rest, decimal) > 0 {
		t.fail(`the bad escape \%c`, t.rest[0])
		return 0
	}
	return t.next()
}

// code reads a character's number.
func (t *translator) code(base, width int) rune {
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
	inside, alternatives := t.classMembers()
	if alternatives == nil && negated {
		return "[^" + inside + "]"
	}
	if inside != "" {
		alternatives = append(alternatives, "["+inside+"]")
	}
	if negated {
		return "(?:(?!" + strings.Join(alternatives, "|") + ")(?s:.))"
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}

// classMembers reads up to the closing bracket. \D, \S and \W cannot be spelled among other members, so each becomes an alternative.
func (t *translator) classMembers() (inside string, alternatives []string) {
	for first := true; first || !t.skip("]"); first = false {
		switch {
		case t.rest == "":
			return t.fail("missing ]"), nil
		case t.seesEscape("dsw"):
			inside += t.shorthand()
		case t.seesEscape("DSW"):
			alternatives = append(alternatives, "[^"+t.shorthand()+"]")
		default:
			inside += t.member()
			if len(t.rest) > 1 && t.rest[1] != ']' && t.skip("-") {
				inside += "-" + t.member()
			}
		}
	}
	return inside, alternatives
}

func (t *translator) seesEscape(letters string) bool {
	return len(t.rest) > 1 && t.rest[0] == '\\' && strings.IndexByte(letters, t.rest[1]) >= 0
}

// shorthand reads \d or the like inside brackets, where it cannot start a range.
func (t *translator) shorthand() string {
	letter := t.rest[1]
	t.rest = t.rest[2:]
	if strings.HasPrefix(t.rest, "-") && !strings.HasPrefix(t.rest, "-]") {
		return t.fail("a bad range of characters")
	}
	return t.members(letter)
}

func (t *translator) member() string {
	if t.skip(`\`) {
		return literal(t.character())
	}
	return literal(t.next())
}
