package module

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func TestListsAndUnsupportedArguments(t *testing.T) {
	unsupported := Unsupported("Do it otherwise.", "a")[0]
	for _, c := range []struct {
		arg   Arg
		given value.Value
		want  string
	}{
		{CommaList("a", ""), value.String("x,y z"), `["x","y z"]`},
		{CommaList("a", ""), value.Strings([]string{"x,y"}), `["x,y"]`},
		{CommaList("a", ""), value.Int(200), `["200"]`},
		{TextList("a", ""), value.String("x,y"), `["x,y"]`},
		{unsupported, value.Bool(false), "false"},
		{unsupported, value.String(""), `""`},
		{unsupported, value.String("etc_t"), ""},
		{unsupported, value.Strings([]string{"x"}), ""},
	} {
		if got, err := c.arg.Convert(c.given, source.Position{}); c.want == "" {
			assert.ErrorContains(t, err, "The argument a is not supported")
		} else if assert.NoError(t, err) {
			assert.Equal(t, c.want, got.JSON())
		}
	}
}
