package fnmatch

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*.md", "a/.b.md", true}, {"*.md", "a.mdx", false}, {"*", "", true}, {"", "a", false}, {"a*b*c", "abbbc", true},
		{"?", "é", true}, {"[a-c]x", "bx", true}, {"[!a-c]", "b", false}, {"[^a]", "^", true}, {"[^a]", "b", false},
		{"[]]", "]", true}, {"[a-]", "-", true}, {"[c-a]", "b", false}, {"a[", "a[", true}, {"[!]", "[!]", true}, {`a\*`, `a\b`, true},
	} {
		assert.Equal(t, c.want, Match(c.pattern, c.name), "%q %q", c.pattern, c.name)
	}
}
