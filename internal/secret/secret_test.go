package secret

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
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

func TestSecretsThatTouchShareAMask(t *testing.T) {
	var set Set
	for _, text := range []string{"abcdefgh", "abcdef", "ghijklmn", "7"} {
		set.Add(text)
	}
	for text, want := range map[string]string{"abcdefghijklmn!": "********!", "abcdefabcdef": "********",
		"abcde 77 7": "abcde 77 ********", "7": Mask, "": ""} {
		assert.Equal(t, want, set.Hide(text))
	}
}

func TestHideValueKeepsTheKeysThatProgramsRead(t *testing.T) {
	var set Set
	set.Add("changed")
	set.Add("Key-1234")
	v, err := value.FromJSON(`{"changed": true, "Key-1234": ["changed", 1]}`)
	require.NoError(t, err)
	require.Equal(t, `{"********":["********",1],"changed":true}`, set.HideValue(v).JSON())
}
