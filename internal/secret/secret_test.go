package secret

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestHide(t *testing.T) {
	var set Set
	set.Add(`s3cret "word"`)
	set.Add("pw")
	require.Equal(t, `a ******** b "********" ******** upward`, set.Hide(`a s3cret "word" b "s3cret \"word\"" pw upward`))
	for _, prefix := range []string{"", "u", "u:"} {
		hidden := set.Hide(base64.StdEncoding.EncodeToString([]byte(prefix + `s3cret "word"!`)))
		require.Less(t, len(strings.ReplaceAll(hidden, Mask, "")), 9, hidden)
	}
}
