package value

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEscapedSlashIsOneOnlyInDoubleQuotes(t *testing.T) {
	node, problems := ParseYAML("f.yml", []byte(`- "a\/b"`+"\n"+`- "a\\/b"`+"\n"+`- "a\\\/b"`+"\n"+`- 'a\/b'`+"\n"+`- a\\/b\/`+"\n- |-\n"+`  "\/"`))
	require.NoError(t, problems.Err())
	require.Equal(t, []string{`a/b`, `a\/b`, `a\/b`, `a\/b`, `a\\/b\/`, `"\/"`}, node.Raw().Texts())
}
