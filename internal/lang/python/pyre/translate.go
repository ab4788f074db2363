package pyre

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// translator writes a Python pattern in regexp2's syntax, which is .NET's. They differ in how groups are named and numbered,
// in \Z, {,n}, possessive repeats and nested brackets, and in that .NET accepts escapes which Python refuses.
type translator struct {
	rest  string
	flags Flags
	// late holds the flags that were set after the start.
	late   Flags
	groups int
	names  map[string]int
	depth  int
	err    error
}

func (t *translator) fail(format string, args ...any) string {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	t.rest = ""
	return ""
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

func (t *translator) until(closer string) string {
	inner, rest, found := strings.Cut(t.rest, closer)
	t.rest = rest
	if !found {
		return t.fail("missing %s", closer)
	}
	return inner
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) translate() (string, error) {
	for strings.HasPrefix(t.rest, "(?") {
		count := leading(t.rest[2:], flagLetters)
		if count == 0 || !strings.HasPrefix(t.rest[2+count:], ")") {
			break
		}
		t.flags, t.rest = t.flags|flagsOf(t.rest[2:2+count]), t.rest[3+count:]
	}
	text := t.withFlags(t.sequence())
	if t.rest != "" {
		return "", errors.New("a ) has no (")
	}
	if t.flags&(AtStart|Whole) != 0 {
		text = `\A` + text
	}
	if t.flags&Whole != 0 {
		text += `\z`
	}
	return text, t.err
}

// flagLetters are in the order of the Flags. u is the default.
const flagLetters = "imsxau"

func flagsOf(letters string) (flags Flags) {
	for _, letter := range strings.ReplaceAll(letters, "u", "") {
		if letter != 'u' {
			flags |= 1 << strings.IndexRune(flagLetters, letter)
		}
	}
	return flags
}

func (t *translator) withFlags(text string) string {
	if t.flags&IgnoreCase != 0 {
		return "(?i:" + text + ")"
	}
	return "(?-i:" + text + ")"
}

// sequence reads up to a closing bracket or the end.
func (t *translator) sequence() string {
	var parts []string
	repeatable := false
	for t.rest != "" && t.rest[0] != ')' {
		if t.skipComment() {
			continue
		}
		repeat := t.repeat()
		switch last := len(parts) - 1; {
		case repeat == "":
			atom := t.atom()
			parts = append(parts, atom)
			repeatable = atom != "|" && atom != "^" && atom != "$"
			continue
		case !repeatable:
			return t.fail("nothing to repeat")
		case t.skip("+"):
			parts[last] = "(?>" + parts[last] + repeat + ")"
		case t.skip("?"):
			parts[last] += repeat + "?"
		default:
			parts[last] += repeat
		}
		repeatable = false
	}
	return strings.Join(parts, "")
}

func (t *translator) skipComment() bool {
	switch verbose := t.flags&Verbose != 0; {
	case t.skip("(?#"):
		t.until(")")
	case verbose && t.skip("#"):
		_, t.rest, _ = strings.Cut(t.rest, "\n")
	case verbose && strings.IndexByte(" \t\n\r\v\f", t.rest[0]) >= 0:
		t.next()
	default:
		return false
	}
	return true
}

func (t *translator) repeat() string {
	if strings.IndexByte("*+?", t.rest[0]) >= 0 {
		return string(t.next())
	}
	if t.rest[0] != '{' {
		return ""
	}
	bounds := t.rest[1 : 1+leading(t.rest[1:], decimal+",")]
	if bounds == "" || strings.Count(bounds, ",") > 1 || !t.skip("{"+bounds+"}") {
		return ""
	}
	if bounds[0] == ',' {
		bounds = "0" + bounds
	}
	return "{" + bounds + "}"
}

func (t *translator) atom() string {
	switch r := t.next(); {
	case r == '(':
		return t.group()
	case r == '[':
		return t.class()
	case r == '\\':
		return t.escape()
	case r == '.' && t.flags&DotAll != 0:
		return "(?s:.)"
	case (r == '^' || r == '$') && t.flags&Multiline != 0:
		return "(?m:" + string(r) + ")"
	case r == '$' && t.flags&RE2 != 0:
		return `\z`
	case strings.ContainsRune(".^$|", r):
		return string(r)
	default:
		return literal(r)
	}
}

func literal(r rune) string {
	if r < utf8.RuneSelf && !isLetter(byte(r)) {
		return fmt.Sprintf(`\x%02x`, r)
	}
	return string(r)
}
