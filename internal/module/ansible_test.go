package module

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func TestArgumentsByAnsiblesRules(t *testing.T) {
	m := (&Module{Args: []Arg{
		Text("text", ""), TextList("list", ""), TextMap("map", ""), Path("path", "").OrEmpty(), Choice("choice", "", "safe", "yes", "no"),
		{Name: "mode", Octal: true}, Flag("flag", false, "").WithAnsibleDefault(value.Bool(true)),
	}}).ForAnsible()
	for given, want := range map[string]string{
		`text: yes`: `"True"`, `text: [a, 1]`: `"['a', 1]"`, `text: 1.50`: `"1.5"`, `list: "a,b"`: `["a","b"]`, `list: ""`: `[]`,
		`list: [no, 1]`: `["False","1"]`, `map: a=1 b="x y",c=`: `{"a":"1","b":"x y","c":""}`, `map: '{"a": true}'`: `{"a":"True"}`,
		`map: "{'a': 'b'}"`: `{"a":"b"}`, `map: nothing`: "error", `path: ""`: "null", `choice: off`: `"no"`, `mode: 0644`: `"0644"`,
	} {
		node, problems := value.ParseYAML("task", []byte(given))
		require.NoError(t, problems.Err())
		arg, _ := m.Arg(node.Raw().Keys()[0].Text())
		got, err := arg.Convert(node.Raw().Values()[0], source.Position{})
		if want == "error" {
			assert.Error(t, err, given)
		} else if assert.NoError(t, err, given) {
			assert.Equal(t, want, got.JSON(), given)
		}
	}
	flag, _ := m.Arg("flag")
	assert.True(t, flag.Default.IsTrue())
}
