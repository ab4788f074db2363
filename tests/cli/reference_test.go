package tests

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheReferenceOfCommandsIsCurrent(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("../docs/reference/commands.md")
	require.NoError(t, err)
	require.Equal(t, newProject(t).offline("doc", "--commands"), string(stored), "run make docs")
}
