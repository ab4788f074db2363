//go:build system

package system

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func run(t *testing.T, box *lab.Box, script string) string {
	out, err := box.Run(script)
	require.NoError(t, err, out)
	return out
}

func stateOf(t *testing.T, box *lab.Box) []string {
	lines, err := box.State()
	require.NoError(t, err)
	return lines
}

func sameState(t *testing.T, want, got []string) {
	assert.Empty(t, strings.Join(lab.Without(want, got), "\n"), "is missing")
	assert.Empty(t, strings.Join(lab.Without(got, want), "\n"), "should not be there")
}
