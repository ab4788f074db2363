package pyre

import (
	"errors"
	"fmt"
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
	l.once.Do(func() {
		if l.compiled, l.err = regexp2.Compile(l.text); l.err == nil {
			l.compiled.MatchTimeout = timeLimit
		} else if invalid := (*syntax.Error)(nil); errors.As(l.err, &invalid) {
			l.err = fmt.Errorf("invalid regular expression: %s", fmt.Sprintf(string(invalid.Code), invalid.Args...))
		}
	})
	return l.compiled, l.err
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
