package value

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) Value {
	node, problems := ParseYAML("f.yml", []byte(text))
	require.NoError(t, problems.Err())
	return node.Raw()
}

func TestValuesStayAsTheyWereWritten(t *testing.T) {
	v := parse(t, "b: 1.0\na: \"e\\u0301\"\n80: 1\non: 123456789012345678901234567890\n")
	assert.Equal(t, "{\"b\":1.0,\"a\":\"e\u0301\",\"80\":1,\"true\":123456789012345678901234567890}",
		string(JSONStyle{AsWritten: true}.Append(nil, v, 0)))
	assert.Equal(t, "{\"80\":1,\"a\":\"e\u0301\",\"b\":1.0,\"on\":123456789012345678901234567890}", v.JSON())
	at, _ := v.Field("80").Position()
	assert.Equal(t, "f.yml:3", at.String())
}

func TestKeysAreFoundAsEachLanguageMeansThem(t *testing.T) {
	// A map is searched in one way while it is small, and in another once it is large.
	for _, more := range []int{0, 2 * maxUnindexed} {
		text := "{1: int, '2': text, off: bool"
		for i := range more {
			text += fmt.Sprintf(", k%d: x", i)
		}
		v := parse(t, text+"}")
		for _, c := range []struct {
			key          Value
			jinja, asHCL string
		}{
			{Int(1), "int", "int"}, {Float(1), "int", ""}, {Bool(true), "int", ""}, {String("1"), "", "int"},
			{String("2"), "text", "text"}, {Int(2), "", "text"}, {Bool(false), "bool", ""}, {String("off"), "", "bool"},
		} {
			exact, _ := v.Get(c.key)
			named, _ := v.Step(c.key, "v")
			assert.Equal(t, []string{c.jinja, c.asHCL}, []string{exact.AsString(), named.AsString()}, c.key.JSON())
		}
	}
}

func TestEditingAMapLeavesTheOriginal(t *testing.T) {
	original := parse(t, "{b: 1, a: 2, c: 3}")
	edit := original.Edit()
	edit.Set("b", Int(9))
	edit.Delete(String("a"))
	edit.Set("a", Int(8))
	inOrder := func(v Value) string { return string(JSONStyle{AsWritten: true}.Append(nil, v, 0)) }
	assert.Equal(t, `{"b":9,"c":3,"a":8}`, inOrder(edit.Value()))
	assert.Equal(t, `{"b":1,"a":2,"c":3}`, inOrder(original))
}

func TestMarksReachWhatHoldsThem(t *testing.T) {
	v := Object(map[string]Value{"open": String("a"), "list": List(String("hunter2").MarkSecret(), Bool(true).MarkSecret(), Unknown())})
	assert.True(t, v.HasSecret() && v.IsKnown() && !v.IsWhollyKnown() && !v.Field("open").HasSecret())
	assert.Equal(t, `{"list":["********",true,null],"open":"a"}`, v.Shown())
	assert.True(t, v.UnknownAsNull().IsWhollyKnown())
}

func TestEqual(t *testing.T) {
	for pair, want := range map[string]bool{
		"[1, 1.0]": true, "[1, true]": false, "[1, '1']": false, "[{a: 1, b: 2}, {b: 2, a: 1}]": true, "[[], {}]": false,
		"[~, '']": false, "[[1, 2], [2, 1]]": false, "[{1: a}, {'1': a}]": true, "[9007199254740993, 9007199254740992.0]": false,
	} {
		sides := parse(t, pair).Items()
		assert.Equal(t, want, Equal(sides[0], sides[1]), pair)
	}
}

func TestConversionsTakeWhatPeopleWrite(t *testing.T) {
	for text, want := range map[string]string{
		"'yes'": "true - - -", "' 0 '": "false 0 0 -", "80.0": "- 80 80.0 1m20s", "'1.5'": "- - 1.5 1.5s", "6m": "- - - 6m0s",
		"'0x10'": "- - - -", "Inf": "- - - -", "[1]": "- - - -", "-3": "- -3 -3 -",
	} {
		v := parse(t, text)
		show := func(result any, err error) string {
			if number, ok := result.(Value); err == nil && ok {
				return number.Text()
			}
			if err == nil {
				return fmt.Sprint(result)
			}
			return "-"
		}
		assert.Equal(t, want, show(v.ToBool())+" "+show(v.ToInt())+" "+show(v.ToNumber())+" "+show(v.ToDuration()), text)
	}
}

func TestSizeCountsSharedPartsEachTime(t *testing.T) {
	v := String("x")
	for range 200 {
		v = List(v, v)
	}
	assert.True(t, v.TooLarge())
	assert.False(t, List(String("x")).TooLarge())
}
