package pyre

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// maxResult bounds what a replacement may come to.
const maxResult = 32 << 20

// Replacement is a parsed replacement string, with \1, \g<name> and Python's escapes.
type Replacement struct {
	// texts has one entry more than groups: they alternate.
	texts  []string
	groups []int
}

// Replacement reads a replacement string. A group that the pattern lacks is an error.
func (p *Pattern) Replacement(template string) (*Replacement, error) {
	r := &Replacement{}
	text := ""
	for {
		before, rest, found := strings.Cut(template, `\`)
		if text += before; !found {
			r.texts = append(r.texts, text)
			return r, nil
		} else if rest == "" {
			return nil, errors.New("the replacement ends with a backslash")
		}
		group, length := "", 1
		if code, width := octal(rest); width > 0 {
			text, length = text+string(code), width
		} else if digits := min(leading(rest, decimal), 2); digits > 0 {
			group, length = rest[:digits], digits
		} else if end := strings.IndexByte(rest, '>'); strings.HasPrefix(rest, "g<") && end > 2 {
			group, length = rest[2:end], end+1
		} else if simple := strings.IndexByte(`\abfnrtv`, rest[0]); simple >= 0 {
			text += string("\\\a\b\f\n\r\t\v"[simple])
		} else if isLetter(rest[0]) {
			return nil, fmt.Errorf(`the replacement has the bad escape \%c`, rest[0])
		} else {
			text, length = text+`\`, 0
		}
		if template = rest[length:]; group != "" {
			n, err := p.Group(group)
			if err != nil {
				return nil, err
			}
			r.texts, r.groups, text = append(r.texts, text), append(r.groups, n), ""
		}
	}
}

// Group finds a group by its name, or by its number in digits.
func (p *Pattern) Group(name string) (int, error) {
	if n, ok := p.names[name]; ok {
		return n, nil
	} else if n, err := strconv.Atoi(name); err == nil && n >= 0 && n <= p.groups {
		return n, nil
	}
	return 0, fmt.Errorf("the regular expression has no group %s", name)
}

// Expand fills the replacement from a match. A group that took no part is empty.
func (r *Replacement) Expand(m *Match) string {
	var out strings.Builder
	r.write(&out, m)
	return out.String()
}

func (r *Replacement) write(out *strings.Builder, m *Match) {
	for i, text := range r.texts {
		out.WriteString(text)
		if i < len(r.groups) && out.Len() <= maxResult {
			group, _ := m.Group(r.groups[i])
			out.WriteString(group)
		}
	}
}

// Replace is re.subn: it replaces up to limit matches, or all for 0, and says how many.
func (p *Pattern) Replace(text, template string, limit int) (string, int, error) {
	replacement, err := p.Replacement(template)
	if err != nil {
		return "", 0, err
	}
	matches, err := p.FindAll(text, limit)
	if len(matches) == 0 {
		return text, 0, err
	}
	var out strings.Builder
	done := 0
	for _, match := range matches {
		start, end := match.Span()
		out.WriteString(text[done:start])
		replacement.write(&out, match)
		if done = end; out.Len() > maxResult {
			return "", 0, fmt.Errorf("the result is over the limit of %d MiB", maxResult>>20)
		}
	}
	return out.String() + text[done:], len(matches), nil
}

const decimal = "0123456789"

func leading(text, allowed string) int { return len(text) - len(strings.TrimLeft(text, allowed)) }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// octal reads what follows a backslash as a character's code: it starts with 0, or has three digits.
func octal(text string) (code rune, width int) {
	width = min(leading(text, decimal[:8]), 3)
	if width == 0 || text[0] != '0' && width < 3 {
		return 0, 0
	}
	n, _ := strconv.ParseInt(text[:width], 8, 32)
	return rune(n), width
}
