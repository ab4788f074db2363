package module

import (
	"regexp"
	"strings"

	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/value"
)

// Patterns compiles a module's regular expressions, which are Python's, once each. The zero value is ready.
type Patterns struct{ cache pyre.Cache }

// Arg declares a regular expression.
func (p *Patterns) Arg(name, doc string) Arg {
	return Text(name, doc).WithCheck(func(v value.Value) error { _, err := p.Compile(v.AsString(), 0); return err })
}

var posixClass = regexp.MustCompile(`\[[^\]]*\[:[a-z]+:\]`)

// Compile also takes classes such as [[:space:]], which Python would read as a few letters and a bracket.
// A flag may come late, since many hosts have a Python that allows it.
func (p *Patterns) Compile(text string, flags pyre.Flags) (*pyre.Pattern, error) {
	if posixClass.MatchString(text) {
		text = strings.NewReplacer(
			"[:space:]", `\t-\r `, "[:blank:]", `\t `, "[:digit:]", "0-9", "[:xdigit:]", "0-9A-Fa-f", "[:alpha:]", "A-Za-z",
			"[:alnum:]", "0-9A-Za-z", "[:word:]", "0-9A-Za-z_", "[:upper:]", "A-Z", "[:lower:]", "a-z", "[:punct:]", "!-/:-@\\[-`{-~",
			"[:graph:]", "!-~", "[:print:]", " -~", "[:cntrl:]", `\x00-\x1f\x7f`, "[:ascii:]", `\x00-\x7f`,
		).Replace(text)
	}
	return p.cache.Compile(text, flags|pyre.LateFlags)
}

// Search finds a pattern in a text. The match is nil if there is none.
func (p *Patterns) Search(pattern string, flags pyre.Flags, text string) (*pyre.Match, error) {
	compiled, err := p.Compile(pattern, flags)
	if err != nil {
		return nil, err
	}
	return compiled.Search(text)
}
