package pyre_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/python/pyre"
)

// Jinja's tests compare more patterns with Python itself.
func TestReplace(t *testing.T) {
	for _, c := range []struct {
		pattern                 string
		flags                   pyre.Flags
		text, replacement, want string
	}{
		{`(?P<k>\w+)=(\d)`, 0, "a=1", `\2\g<k>\g<0>`, "1aa=1"},
		{`x*`, 0, "axb", "-", "-a--b-"},
		{`|b`, 0, "b", "-", "---"},
		{`(?<=a)(b)\1(?!d)`, 0, "abbc", `$1\n\&`, "a$1\n\\&c"},
		{`^#?port.*$`, pyre.Multiline | pyre.IgnoreCase, "a\n#Port 1\nb", "x", "a\nx\nb"},
		{`a$`, 0, "a\n", "", "\n"},
		{`a\Z`, 0, "a\n", "", "a\n"},
		{`(a)|b`, 0, "b", `[\1]`, "[]"},
		{`é.`, 0, "\xffé\xfe\xfd", `<\g<0>>`, "\xff<é\xfe>\xfd"},
		{`a{,2}{x`, 0, "aaa{x", "", "a"},
		{`b`, pyre.AtStart, "ab", "", "ab"},
		{`a|ab`, pyre.Whole, "ab", "", ""},
		{`[[:digit:]]`, 0, "1t]", "", "1"},
		{`[[:digit:]x]+\pL\p{Greek}`, pyre.RE2, "1xaβ!", "", "!"},
		{`a$|\d`, pyre.RE2, "٣a\n", "", "٣a\n"},
		{`(?<!b)a$`, pyre.RE2, "a\n", "", "a\n"},
		{`(?P<x>B)`, pyre.RE2 | pyre.AtStart | pyre.IgnoreCase, "bb", `\g<x>!`, "b!b"},
		{`(.*)`, pyre.RE2, "ab", `<\1>`, "<ab>"},
		{`\Qa.\Eb(?i)c`, pyre.RE2, "a.bC axbc a.Bc", "", " axbc a.Bc"},
	} {
		pattern, err := pyre.Compile(c.pattern, c.flags)
		require.NoError(t, err, c.pattern)
		got, _, err := pattern.Replace(c.text, c.replacement, 0)
		require.NoError(t, err, c.pattern)
		assert.Equal(t, c.want, got, c.pattern)
	}
}

func TestMistakes(t *testing.T) {
	for _, pattern := range []string{`(`, `)`, `[a`, `*a`, `a**`, `\q`, `\pL`, `\1`, `(?P<a>.)(?P<a>.)`, `a(?i)`, `[z-a]`, `\x4`, `a\`} {
		_, err := pyre.Compile(pattern, 0)
		assert.ErrorContains(t, err, "invalid regular expression", pattern)
	}
	pattern, err := pyre.Compile(`(a)`, 0)
	require.NoError(t, err)
	for replacement, want := range map[string]string{`\2`: "no group 2", `\g<b>`: "no group b", `\d`: "bad escape", `\`: "backslash"} {
		_, _, err := pattern.Replace("no match", replacement, 0)
		assert.ErrorContains(t, err, want)
	}
}

func TestAPatternWithNoEndIsStopped(t *testing.T) {
	pattern, err := pyre.Compile(`^(a|aa?)+\1b`, 0)
	require.NoError(t, err)
	_, err = pattern.Search(strings.Repeat("a", 100) + "cb")
	require.ErrorContains(t, err, "over the limit of 5s")
}

func TestLateFlagsCountForTheWholePattern(t *testing.T) {
	for pattern, text := range map[string]string{`^(?i)Colour`: "colour", `a(b(?i))c`: "ABC", `a.(?s)b`: "a\nb", `(?u)b`: "ab"} {
		compiled, err := pyre.Compile(pattern, pyre.LateFlags)
		require.NoError(t, err, pattern)
		match, err := compiled.Search(text)
		require.NoError(t, err)
		assert.NotNil(t, match, pattern)
	}
	_, err := pyre.Compile(`^(?i)a`, 0)
	assert.ErrorContains(t, err, "not at the start")
}
