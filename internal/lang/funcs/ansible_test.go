package funcs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/value"
)

func yaml(t *testing.T, text string) value.Value {
	node, problems := value.ParseYAML("test", []byte(text))
	require.Empty(t, problems)
	return node.Raw()
}

// These are Jinja's filters, but must answer HCL and pongo2 as they always have.
func TestAnsiblesFunctionsKeepTheirWays(t *testing.T) {
	table := funcs.Table()
	for _, c := range [][3]string{
		{"to_json", `[{b: 1, on: é, 80: [2024-01-02 03:04:05]}]`, `'{"80": ["2024-01-02 03:04:05"], "b": 1, "on": "\u00e9"}'`},
		{"to_json", `[{b: 1}, 2]`, `"{\n  \"b\": 1\n}"`},
		{"to_nice_yaml", `[{b: [1], 80: x}, 2]`, `"'80': x\nb:\n- 1\n"`},
		{"to_yaml", `[{b: [1]}]`, `"b: [1]\n"`},
		{"b64encode", `[true]`, `dHJ1ZQ==`},
		{"hash", `[a, md5]`, `0cc175b9c0f1b6a831c399e269772661`},
		{"quote", `["a b"]`, `"'a b'"`},
		{"dict2items", `[{z: 1, 2: b}]`, `[{key: "2", value: b}, {key: z, value: 1}]`},
		{"items2dict", `[[{k: 1, v: a}], k, v]`, `{"1": a}`},
		{"merge", `[{1: a, m: {x: 1}}, null, {"1": b, m: {y: 2}}]`, `{"1": b, m: {y: 2}}`},
		{"deepmerge", `[{m: {x: 1}}, {m: {y: 2}}]`, `{m: {x: 1, y: 2}}`},
		{"combine", `[[{a: 1}, {b: 2}]]`, `{a: 1, b: 2}`},
		{"merge", `[]`, `{}`},
		{"flatten", `[[1, [null, [None]]]]`, `[1, null, None]`},
		{"unique", `[[a, A, a, {k: 1}, {k: 1}]]`, `[a, A, {k: 1}]`},
		{"union", `[[3, 1], [2]]`, `[3, 1, 2]`},
		{"zip", `[[1, 2], [a]]`, `[[1, a]]`},
		{"regex_replace", `[Ab, "(a)(?=b)", '\1$', "yes"]`, `A$b`},
		{"regex_replace", `[a1, "[[:digit:]]"]`, `a`},
		{"regex_search", `[a1, '(\pL)(\d)', '\2']`, `["1"]`},
		{"regex_findall", `[a1 b2, '(\w)(\d)']`, `[[a, "1"], [b, "2"]]`},
		{"match", `[ab, b]`, `false`},
		{"version", `[v1.10.0, 1.9, ">"]`, `true`},
		{"version", `[1.2-rc, 1.2.1, ">"]`, `true`},
		{"version", `[1.2.0-rc.1, v1.2.0, "<", null, semver]`, `true`},
	} {
		got, err := table[c[0]](yaml(t, c[1]).Items(), nil)
		require.NoError(t, err, c)
		assert.Equal(t, yaml(t, c[2]).JSON(), got.JSON(), c)
		assert.True(t, got.IsPlain(), c)
	}
}
