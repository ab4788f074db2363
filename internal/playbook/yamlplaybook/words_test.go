package yamlplaybook

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func TestLinesOfArguments(t *testing.T) {
	for _, c := range []struct {
		text        string
		isCommand   bool
		pairs, rest string
	}{
		{text: `a=1  b="x y" c='' d={{ e | f(g="h i") }}`, pairs: `{"a":"1","b":"x y","c":"","d":"{{ e | f(g=\"h i\") }}"}`},
		{text: `line="a\tb\n" x=a=b`, pairs: `{"line":"a\tb\n","x":"a=b"}`},
		{text: "a=1\nb=2 \\\n c=3\n", pairs: `{"a":"1","b":"2","c":"3"}`},
		{text: `{{ x | combine(y=1) }} z=2`, pairs: `{"z":"2"}`, rest: `{{ x | combine(y=1) }}`},
		{text: `A=1 echo  "b  c" chdir=/tmp d`, isCommand: true, pairs: `{"chdir":"/tmp"}`, rest: `A=1 echo  "b  c" d`},
		{text: "cat <<E\n  a\n\nE\n", isCommand: true, pairs: `{}`, rest: "cat <<E\n  a\n\nE\n"},
		{text: `echo ${#list[@]} '{#' done`, isCommand: true},
		{text: `echo "it's`, isCommand: true},
	} {
		parsed, err := parseLine(value.TextNode(c.text, source.Position{}), c.isCommand)
		if c.pairs == "" {
			assert.ErrorContains(t, err, "unbalanced", c.text)
			continue
		}
		assert.JSONEq(t, c.pairs, parsed.pairs.Raw().JSON(), c.text)
		if assert.Equal(t, c.rest != "", parsed.rest != nil, c.text); parsed.rest != nil {
			assert.Equal(t, c.rest, parsed.rest.Value.AsString())
		}
	}
}
