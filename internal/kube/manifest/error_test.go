package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAManifestErrorHasTheLineOfTheStream(t *testing.T) {
	const sound = "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\n"
	for text, line := range map[string]int{
		"a: 1\nb: c: d\ne: 2\n":            2,
		"a:\n  b: 1\n c: 2\nd: 3\n":        3,
		"a:\n  - 1\n  b: 2\nd: 3\n":        3,
		"a: 1\nb: \"c\" d\ne: 2":           2,
		"a: 1\n\tb: 2\n":                   2,
		"a: 1\nb: *c\n":                    1,
		"# A comment\n\nkind: ConfigMap\n": 3,
	} {
		var invalid *Error
		_, err := Parse([]byte(sound + text))
		require.ErrorAs(t, err, &invalid, text)
		assert.Equal(t, 5+line, invalid.Line, "%s: %v", text, err)
	}
}
