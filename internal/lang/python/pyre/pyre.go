// Package pyre owns Python's regular expressions: its syntax, flags and replacement strings, over regexp2, with a time limit.
package pyre

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"
)

// timeLimit bounds one search, as a pattern can take exponential time.
const timeLimit = 5 * time.Second

// Flags are re.I, re.M, re.S, re.X and re.A.
type Flags uint16

// The flags, and two that anchor the pattern as re.match and re.fullmatch do.
const (
	IgnoreCase Flags = 1 << iota
	Multiline
	DotAll
	Verbose
	ASCII
	AtStart
	Whole
	// RE2 leaves a pattern that Go's regexp accepts to that, with its meaning. In any other, too, $ is the very end and \w is ASCII.
	RE2
	// LateFlags takes (?i) and the like anywhere, for the whole pattern, as Python did before 3.11.
	LateFlags
)

// Pattern is a compiled expression. It is safe for many goroutines.
type Pattern struct {
	// advancing is plain, but refuses an empty match at the place where the search starts.
	plain, advancing *lazyRegexp
	// linear stands in for both, with the flag RE2.
	linear *regexp.Regexp
	groups int
	names  map[string]int
}

// Compile reads a pattern in Python's syntax. The error does not quote it, as it may hold a secret.
func Compile(pattern string, flags Flags) (*Pattern, error) {
	if p := compileRE2(pattern, flags); p != nil {
		return p, nil
	}
	t := translator{rest: pattern, flags: flags}
	text, err := t.translate()
	if t.late != 0 {
		t = translator{rest: pattern, flags: flags | t.late}
		text, err = t.translate()
	}
	if err != nil {
		return nil, fmt.Errorf("invalid regular expression: %w", err)
	}
	p := &Pattern{plain: &lazyRegexp{text: text}, advancing: &lazyRegexp{text: text + `(?!\G)`}, groups: t.groups, names: t.names}
	if _, err := p.plain.get(); err != nil {
		return nil, err
	}
	return p, nil
}

// Groups returns how many groups the pattern has.
func (p *Pattern) Groups() int { return p.groups }

// GroupName returns the name of a group, or "".
func (p *Pattern) GroupName(n int) string {
	for name, number := range p.names {
		if number == n {
			return name
		}
	}
	return ""
}

// Match is one match of a pattern.
type Match struct {
	text string
	// spans has the start and end of each group in bytes, or -1.
	spans []int
}

// Span returns where the whole match starts and ends, in bytes.
func (m *Match) Span() (start, end int) { return m.spans[0], m.spans[1] }

// GroupSpan is Span for a group. It is -1 for one that took no part.
func (m *Match) GroupSpan(n int) (start, end int) { return m.spans[2*n], m.spans[2*n+1] }

// Group returns a group's text; 0 is the whole match. It is false for a group that took no part.
func (m *Match) Group(n int) (string, bool) {
	if n < 0 || 2*n >= len(m.spans) || m.spans[2*n] < 0 {
		return "", false
	}
	return m.text[m.spans[2*n]:m.spans[2*n+1]], true
}

// Search returns the first match, or nil.
func (p *Pattern) Search(text string) (*Match, error) {
	matches, err := p.FindAll(text, 1)
	if len(matches) == 0 {
		return nil, err
	}
	return matches[0], nil
}

// FindAll returns up to limit matches, or all for 0.
func (p *Pattern) FindAll(text string, limit int) (matches []*Match, err error) {
	if p.linear == nil {
		return p.backtrack(text, limit)
	}
	for _, spans := range p.linear.FindAllStringSubmatchIndex(text, cmp.Or(limit, -1)) {
		matches = append(matches, &Match{text, spans})
	}
	return matches, nil
}

func (p *Pattern) backtrack(text string, limit int) (matches []*Match, err error) {
	runes, offset := decode(text)
	engine, deadline := p.plain, time.Now().Add(timeLimit)
	for at := 0; limit <= 0 || len(matches) < limit; {
		compiled, err := engine.get()
		if err != nil {
			return nil, err
		}
		found, err := compiled.FindRunesMatchStartingAt(runes, at)
		isLate := len(matches)%64 == 63 && time.Now().After(deadline)
		if isLate || errors.Is(err, regexp2.ErrMatchTimeout) {
			return nil, fmt.Errorf("the regular expression is over the limit of %s", timeLimit)
		}
		if found == nil || err != nil {
			return matches, err
		}
		matches = append(matches, &Match{text, p.spans(found, offset)})
		at = found.RuneIndex + found.RuneLength
		engine = p.plain
		if found.RuneLength == 0 {
			engine = p.advancing
		}
	}
	return matches, nil
}

func (p *Pattern) spans(found *regexp2.Match, offset func(index int) int) []int {
	spans := slices.Repeat([]int{-1}, 2*p.groups+2)
	for n := 0; n <= p.groups; n++ {
		if group := found.GroupByNumber(n); group != nil && len(group.Captures) > 0 {
			spans[2*n], spans[2*n+1] = offset(group.RuneIndex), offset(group.RuneIndex+group.RuneLength)
		}
	}
	return spans
}

// decode returns text's characters, and the place in bytes of each. A byte that is not UTF-8 is one character.
func decode(text string) ([]rune, func(index int) int) {
	runes := []rune(text)
	if len(runes) == len(text) {
		return runes, func(index int) int { return index }
	}
	offsets := make([]int, 0, len(runes)+1)
	for at := range text {
		offsets = append(offsets, at)
	}
	offsets = append(offsets, len(text))
	return runes, func(index int) int { return offsets[index] }
}

// Escape is re.escape.
func Escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if text[i] < utf8.RuneSelf && strings.IndexByte("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text[i]) >= 0 {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
