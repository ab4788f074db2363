package content

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnOutlineAnswersAsAParserDoes(t *testing.T) {
	for name, text := range map[string]string{
		"blocks":             "---\n# a: x\nv: '>=2'\na:\n\n  # b:\n  b:\n    c: found\n  d:\n    c: other\ne:\n  b:\n    c: other\n",
		"Windows' line ends": "a:\r\n  b:\r\n    c: found\r\n  d: 1\r\n",
		"a byte order mark":  "\uFEFFa:\n  b:\n    c: found\n",
		"a key given twice":  "a:\n  b:\n    c: other\n  b:\n    c: found\n",
		"a quoted key":       "a:\n  'b':\n    c: found\n",
		"flow style":         "a: {b: {c: found}}\n",
		"flow in lines":      "a: {\n  b:\n    {c: found}\n  }\n",
		"an anchor":          "a: &a\n  b: &b\n    c: found\n",
		"an alias":           "x: &x\n  c: found\na:\n  b: *x\n",
		"a merge":            "x: &x\n  b:\n    c: found\na:\n  <<: *x\n  d: 1\n",
		"a list beside it":   "x:\n- b:\n    c: other\na:\n  b:\n    c: found\n",
		"a text beside it":   "a:\n  x: |\n    b:\n      c: other\n  b:\n    c: >-\n      found\n",
		"a comment after it": "a: # b: other\n  b:\n    c: found # really\n",
	} {
		whole := newOutline("runtime.yml", []byte(text))
		found, err := whole.at("a", "b")
		require.NoError(t, err, name)
		assert.Equal(t, "found", found.Field("c").AsString(), name)
		found, err = whole.at("a", "missing")
		require.NoError(t, err, name)
		assert.True(t, found.IsNull(), name)
	}
}

func TestAnOutlineNamesTheLineOfAMistakeInTheWholeFile(t *testing.T) {
	_, err := newOutline("runtime.yml", []byte("x: 1\ny: 2\na:\n  b:\n    c: d: e\n")).at("a", "b")
	require.ErrorContains(t, err, "runtime.yml:5:")
}
