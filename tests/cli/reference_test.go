package cli

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab/labtest"
)

func TestTheReferenceOfCommandsIsCurrent(t *testing.T) {
	t.Parallel()
	stored, err := os.ReadFile("../../docs/reference/commands.md")
	require.NoError(t, err)
	require.Equal(t, labtest.NewProject(t).Offline("doc", "--commands"), string(stored), "run make docs")
}
