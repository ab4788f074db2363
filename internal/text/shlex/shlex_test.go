package shlex

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		" a\tb\n": {"a", "b"}, `a'b c'"d"`: {"ab cd"}, `'' ""`: {"", ""}, `"\$x \" \\"`: {`\$x " \`}, `'\' \ a`: {`\`, " a"},
		"a#b #c": {"a#b", "#c"}, "": nil, "a \\\n b": {"a", "b"},
	} {
		words, err := Split(text)
		require.NoError(t, err)
		require.Equal(t, want, words, text)
	}
	for _, text := range []string{`"a`, `a\`} {
		_, err := Split(text)
		require.Error(t, err, text)
	}
	words, err := SplitLine(`a "b#c" d#e f`)
	require.NoError(t, err)
	require.Equal(t, []string{"a", "b#c", "d"}, words)
}
