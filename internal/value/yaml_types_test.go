package value_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

// Jinja's tests compare more of YAML, read and printed, with Ansible itself.
func TestYAMLTypes(t *testing.T) {
	read := func(text string) value.Value {
		node, problems := value.ParseYAML("f.yml", []byte(text))
		require.Empty(t, problems, text)
		return node.Raw()
	}
	assert.Equal(t, "a\x00\xff", read("!!binary |\n YQD\n /\n").AsString())
	assert.True(t, math.IsInf(read("-.inf").AsFloat(), -1))
	assert.Equal(t, `[-90,90.5,1.0,"2024-13-45"]`, read("[-1:30, 1:30.5, !!float 1, 2024-13-45]").JSON())

	// To all but Jinja, a date is the string that was written.
	date := read("2024-02-29 1:02:03 -5")
	assert.Equal(t, "2024-02-29 1:02:03 -5", date.AsString())
	assert.Equal(t, "2024-02-29 01:02:03-05:00", fmt.Sprint(date.Meaning()))

	merged := read("{own: 1, <<: [{a: first, own: 0}, {b: 2, a: second}]}")
	assert.Equal(t, `{"b":2,"a":"first","own":1}`, string(value.JSONStyle{AsWritten: true}.Append(nil, merged, 0)))

	_, problems := value.ParseYAML("f.yml", []byte("a: 1\nb: !!int x"))
	assert.ErrorContains(t, problems.Err(), "f.yml:2: This value is no !!int")
}
