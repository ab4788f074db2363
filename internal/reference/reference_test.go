package reference

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/kubemodule"
	"github.com/runner/runner/modules/builtin"
)

func TestTheReferenceIsCurrent(t *testing.T) {
	for name, text := range New(builtin.Modules(kubemodule.New()), nil).Markdown() {
		file := filepath.Join("..", "..", "docs", "reference", name)
		if os.Getenv("RUNNER_UPDATE") != "" {
			require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		}
		stored, _ := os.ReadFile(file)
		require.Equal(t, text, string(stored), "run make docs")
	}
}
