package value

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestJSONHasNumbersAsLongAsPythonReads(t *testing.T) {
	text := "[-" + strings.Repeat("7", 4300) + "]"
	v, err := FromJSON(text)
	require.NoError(t, err)
	assert.Equal(t, text, v.JSON())

	_, err = FromJSON(strings.Repeat("7", 5000))
	assert.Error(t, err)
}
