package literal

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		`None`: `null`, `True`: `true`, `-0x1f`: `-31`, `1_000`: `1000`, `1.50`: `1.5`, `7 # seven`: `7`,
		`123456789012345678901234567890`: `123456789012345678901234567890`,
		`'a\x41\n\d'`:                    `"aA\n\\d"`, `1, 2`: `[1,2]`, `(1)`: `1`, `(1,)`: `[1]`,
		"{'a': [None,\n 2], \"b\": {},}": `{"a":[null,2],"b":{}}`,
	} {
		v, ok := Parse(text)
		assert.True(t, ok, text)
		assert.Equal(t, want, v.JSON(), text)
	}
	for _, text := range []string{``, `true`, `Nonesuch`, `10.0.0.1`, `0644`, `1_`, `[a]`, `{'a'}`, `{'a':}`, `{a: 1}`, `'open`, `1 2`} {
		_, ok := Parse(text)
		assert.False(t, ok, text)
	}
}
