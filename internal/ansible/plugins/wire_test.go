package plugins

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestTheOlderOmitTravelsAsOmit(t *testing.T) {
	encoded, err := (&call{}).marshal(value.List(value.String(value.OmitPrefix+"1f"), value.String("omit")))
	require.NoError(t, err)
	assert.JSONEq(t, `[{"omit": true}, "omit"]`, string(encoded))
}
