package argspec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func yaml(t *testing.T, text string) value.Value {
	node, problems := value.ParseYAML("test", []byte(text))
	require.NoError(t, problems.Err())
	return node.Raw()
}

func TestValidate(t *testing.T) {
	inner := func(rule string) string { return "{m: {type: dict, options: {a: {}, b: {}, c: {}}, " + rule + "}}" }
	for _, c := range []struct{ options, given, want string }{
		{`{a: {type: int}, b: {type: bool}, c: {type: list}}`, `{a: "5", b: "yes", c: 1}`, ""},
		{`{a: {required: true}, b: {required: true, aliases: [c]}}`, `{c: x}`, "missing required arguments: a"},
		{`{a: {type: int}}`, `{a: null}`, ""},
		{`{a: {type: int, default: 1.5}}`, `{}`, "argument 'a' is of type float and we were unable to convert to int: " +
			"float cannot be converted to an int"},
		{`{a: {type: list, elements: bool}}`, `{a: "no,x"}`, "Elements value for option 'a' is of type str and we were unable to " +
			"convert to bool: The value 'x' is not a valid boolean."},
		{`{a: {choices: [x, z]}}`, `{a: w}`, "value of a must be one of: x, z, got: w"},
		{`{a: {choices: ["yes", "no"]}}`, `{a: true}`, ""},
		{`{a: {type: list, choices: [x, z]}}`, `{a: "x,w"}`, "value of a must be one or more of: x, z. Got no match for: w"},
		{`{a: {aliases: [b]}}`, `{d: 1, c: 1}`, "c, d. Supported parameters include: a (b)."},
		{inner(""), `{m: {d: 1}}`, "m.d. Supported parameters include: a, b, c."},
		{inner("mutually_exclusive: [[a, b]]"), `{m: "a=1 b=2"}`, "parameters are mutually exclusive: a|b found in m"},
		{inner("required_together: [[a, b]]"), `{m: {a: 1}}`, "parameters are required together: a, b found in m"},
		{inner("required_one_of: [[a, b]]"), `{m: {c: 1}}`, "one of the following is required: a, b found in m"},
		{inner("required_if: [[a, x, [b, c]]]"), `{m: {a: x, b: 1}}`, "a is x but all of the following are missing: c found in m"},
		{inner("required_if: [[a, x, [b, c], true]]"), `{m: {a: x, b: 1}}`, ""},
		{inner("required_if: [[a, x, [b, c], true]]"), `{m: {a: x}}`, "a is x but any of the following are missing: b, c found in m"},
		{inner("required_by: {a: b}"), `{m: {a: 1}}`, "missing parameter(s) required by 'a': b found in m"},
	} {
		mistakes := Validate(yaml(t, c.options), yaml(t, c.given), func(value.Value) {})
		assert.Equal(t, c.want, strings.Join(mistakes, "\n"), c.options)
	}
}

func TestConvert(t *testing.T) {
	for _, c := range []struct{ given, wanted, want string }{
		{`[1, true]`, "str", `"[1, True]"`},
		{`"a, b"`, "list", `["a"," b"]`},
		{`1.5`, "list", `["1.5"]`},
		{`{}`, "list", "dict cannot be converted to a list"},
		{`'{"a": null}'`, "dict", `{"a":null}`},
		{`"{'a': None}"`, "dict", `{"a":null}`},
		{`"{a: 1}"`, "dict", "unable to evaluate string as dictionary"},
		{`'a="x, y",b=c\ d e=f=g'`, "dict", `{"a":"x, y","b":"c d","e":"f=g"}`},
		{`a=1 b`, "dict", `unable to evaluate string in the "key=value" format as dictionary`},
		{`word`, "dict", "dictionary requested, could not parse JSON or key=value"},
		{`x`, "float", "str cannot be converted to a float"},
		{`1.5 GB`, "bytes", `"1.5 GB"`},
		{`1`, "tuple", "there is no such type"},
	} {
		converted, err := convert(yaml(t, c.given), c.wanted)
		got := converted.JSON()
		if err != nil {
			got = err.Error()
		}
		assert.Equal(t, c.want, got, c.given)
	}
}

func TestSecretsAreCheckedButNotShown(t *testing.T) {
	options := yaml(t, `{a: {type: list, choices: [x, z]}, b: {no_log: true}}`)
	var hidden []string
	validate := func(secret string) []string {
		given := value.Object(map[string]value.Value{"a": value.String(secret).MarkSecret(), "b": value.String("key")})
		return Validate(options, given, func(v value.Value) { hidden = append(hidden, v.AsString()) })
	}
	assert.Empty(t, validate("x,z"))
	assert.Equal(t, []string{"key"}, hidden)
	assert.Equal(t, []string{"value of a must be one or more of: x, z. Got no match for: " + value.Mask}, validate("x,hunter2"))
}
