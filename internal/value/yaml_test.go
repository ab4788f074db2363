package value

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestYAMLIsReadAsAnsibleDoes(t *testing.T) {
	node, problems := ParseYAML("f",
		[]byte("a: [yes, off, y, 1e3, 0o17, 0644, 1.10, 22:22, '1', ~, 4200000000]\nb: 1\nb: !unsafe '{{ x }}'\n"))
	require.Equal(t, `{"a":[true,false,"y","1e3","0o17",420,1.1,1342,"1",null,4200000000],"b":"{{ x }}"}`, node.Raw().JSON())
	require.Equal(t, LiteralForm, node.Child("b").Form)
	require.NoError(t, problems.Err())
	require.Contains(t, problems.Error(), `f:3: The key "b" is given twice`)
}

func TestYAMLLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for text, want := range map[string]string{
		bomb: "aliases expand too far", strings.Repeat("[", 500) + strings.Repeat("]", 500): "nested too deeply",
		"[" + strings.Repeat("1,", 1_000_000) + "1]": "Too many values", "a: {{ x }}": "needs quotes", "a:\n\tb: 1": "f:2: Invalid YAML",
	} {
		_, problems := ParseYAML("f", []byte(text))
		assert.ErrorContains(t, problems.Err(), want)
	}
}

func FuzzYAML(f *testing.F) {
	f.Add("a: &x {b: [1.5, !vault x]}\nc: {<<: *x}\n")
	f.Add(`{"a": {"__ansible_unsafe": "\u0085"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		node, _ := ParseYAML("f", []byte(text))
		require.True(t, json.Valid([]byte(node.Raw().JSON())))
	})
}
