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
		text += before
		if !found {
			r.texts = append(r.texts, text)
			return r, nil
		}
		e, err := readEscape(rest)
		if err != nil {
			return nil, err
		}
		template = rest[e.length:]
		if e.group == "" {
			text += e.text
			continue
		}
		n, err := p.Group(e.group)
		if err != nil {
			return nil, err
		}
		r.texts = append(r.texts, text)
		r.groups = append(r.groups, n)
		text = ""
	}
}

// escape is what a backslash in a replacement stands for: a text or a group. length counts the bytes after the backslash.
type escape struct {
	text, group string
	length      int
}

func readEscape(rest string) (escape, error) {
	if rest == "" {
		return escape{}, errors.New("the replacement ends with a backslash")
	}
	if code, width := octal(rest); width > 0 {
		return escape{text: string(code), length: width}, nil
	}
	if digits := min(leading(rest, decimal), 2); digits > 0 {
		return escape{group: rest[:digits], length: digits}, nil
	}
	if end := strings.IndexByte(rest, '>'); strings.HasPrefix(rest, "g<") && end > 2 {
		return escape{group: rest[2:end], length: end + 1}, nil
	}
	if simple := strings.IndexByte(`\abfnrtv`, rest[0]); simple >= 0 {
		return escape{text: "\\\a\b\f\n\r\t\v"[simple : simple+1], length: 1}, nil
	}
	if isLetter(rest[0]) {
		return escape{}, fmt.Errorf(`the replacement has the bad escape \%c`, rest[0])
	}
	return escape{text: `\`}, nil
}

// Group finds a group by its name, or by its number in digits.
func (p *Pattern) Group(name string) (int, error) {
	if n, ok := p.names[name]; ok {
		return n, nil
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n <= p.groups {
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
		done = end
		if out.Len() > maxResult {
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
