package pyre

import (
	"errors"
	"fmt"
	"regexp"
	"sync"

	"github.com/dlclark/regexp2/v2"
	"github.com/dlclark/regexp2/v2/syntax"
)

// lazyRegexp is a pattern in regexp2's syntax, compiled when it is first needed.
type lazyRegexp struct {
	text     string
	once     sync.Once
	compiled *regexp2.Regexp
	err      error
}

func (l *lazyRegexp) get() (*regexp2.Regexp, error) {
	l.once.Do(func() { l.compiled, l.err = compileRegexp2(l.text) })
	return l.compiled, l.err
}

func compileRegexp2(text string) (*regexp2.Regexp, error) {
	compiled, err := regexp2.Compile(text)
	if invalid, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("invalid regular expression: %s", fmt.Sprintf(string(invalid.Code), invalid.Args...))
	}
	if err != nil {
		return nil, err
	}
	compiled.MatchTimeout = timeLimit
	return compiled, nil
}

// compileRE2 is nil without the flag RE2, or for a pattern that needs more than RE2 has.
func compileRE2(pattern string, flags Flags) *Pattern {
	if flags&RE2 == 0 || flags&Verbose != 0 {
		return nil
	}
	for i, letter := range "ims" {
		if flags&(1<<i) != 0 {
			pattern = "(?" + string(letter) + ")" + pattern
		}
	}
	compiled, err := regexp.Compile(pattern)
	if err == nil && flags&Whole != 0 {
		compiled, err = regexp.Compile(`\A(?:` + pattern + `)\z`)
	} else if err == nil && flags&AtStart != 0 {
		compiled, err = regexp.Compile(`\A(?:` + pattern + `)`)
	}
	if err != nil {
		return nil
	}
	p := &Pattern{linear: compiled, groups: compiled.NumSubexp(), names: map[string]int{}}
	for n, name := range compiled.SubexpNames() {
		if name != "" {
			p.names[name] = n
		}
	}
	return p
}

// Cache keeps compiled patterns for the next use. The zero value is ready.
type Cache struct{ patterns sync.Map }

// Compile is Compile, once for each pattern.
func (c *Cache) Compile(pattern string, flags Flags) (*Pattern, error) {
	type key struct {
		pattern string
		flags   Flags
	}
	if known, ok := c.patterns.Load(key{pattern, flags}); ok {
		return known.(*Pattern), nil
	}
	compiled, err := Compile(pattern, flags)
	if err == nil {
		c.patterns.Store(key{pattern, flags}, compiled)
	}
	return compiled, err
}
