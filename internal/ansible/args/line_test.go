package args

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Line{
		``:                             {},
		`a=1  b="x y" c=''`:            {Pairs: []Pair{{"a", "1"}, {"b", "x y"}, {"c", ""}}},
		`d={{ e | f(g="h i") }}`:       {Pairs: []Pair{{"d", `{{ e | f(g="h i") }}`}}},
		`line="a\tb\n" x=a=b`:          {Pairs: []Pair{{"line", "a\tb\n"}, {"x", "a=b"}}},
		`a={"k":"v"} b=x="y"`:          {Pairs: []Pair{{"a", `{"k":"v"}`}, {"b", `x="y"`}}},
		`a=\x41\u00e9 b=c:\dir`:        {Pairs: []Pair{{"a", "Aé"}, {"b", `c:\dir`}}},
		`a="say \"hi\" now"`:           {Pairs: []Pair{{"a", `say "hi" now`}}},
		"a=1\nb=2 \\\n c=3\n":          {Pairs: []Pair{{"a", "1"}, {"b", "2"}, {"c", "3"}}},
		`{{ x | combine(y=1) }} z=2`:   {Pairs: []Pair{{"z", "2"}}, Rest: `{{ x | combine(y=1) }}`},
		`{{ name }}=1`:                 {Pairs: []Pair{{"{{ name }}", "1"}}},
		`a\=b =c word`:                 {Rest: `a=b =c word`},
		`a={% if b %}c d{% endif %} e`: {Pairs: []Pair{{"a", "{% if b %}c"}}, Rest: "d{% endif %} e"},
	} {
		line, err := Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, line, text)
	}
}

func TestParseCommand(t *testing.T) {
	for text, want := range map[string]Line{
		`A=1 echo  "b  c" chdir=/tmp d`: {Pairs: []Pair{{"chdir", "/tmp"}}, Rest: `A=1 echo  "b  c" d`},
		"cat <<E\n  a\n\nE\n":           {Rest: "cat <<E\n  a\n\nE\n"},
		`printf 'a\n' x="\t"`:           {Rest: `printf 'a\n' x="\t"`},
		`echo ${#} }}{{ done`:           {Rest: `echo ${#} }}{{ done`},
		"a \\\n  b \\\nc\n":             {Rest: "a  b c\n"},
		"a chdir=/\nb":                  {Pairs: []Pair{{"chdir", "/"}}, Rest: "a b"},
		`echo "creates=x"`:              {Rest: `echo "creates=x"`},
	} {
		line, err := ParseCommand(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, line, text)
	}
}

func TestUnbalancedLines(t *testing.T) {
	for _, text := range []string{`echo "it's`, `echo ${#list[@]}`, `a={{ b`, `{{ a %}`, `a='b\'`} {
		_, err := Parse(text)
		assert.ErrorIs(t, err, ErrUnbalanced, text)
	}
}
