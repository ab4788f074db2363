package reference

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/modules/builtin"
)

func builtinLibrary() *Library { return New(builtin.Modules(), nil) }

func TestTheReferenceIsCurrent(t *testing.T) {
	for name, text := range builtinLibrary().Markdown() {
		file := filepath.Join("../../../../docs/reference", name)
		if os.Getenv("RUNNER_UPDATE") != "" {
			require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
		}
		stored, _ := os.ReadFile(file)
		require.Equal(t, text, string(stored), "run make docs")
	}
}

func TestAVariableNeedsNoDescription(t *testing.T) {
	roles := t.TempDir()
	require.NoError(t, os.CopyFS(roles, fstest.MapFS{
		"own/main.hcl": {}, "own/variables.hcl": {Data: []byte("variable \"port\" { default = 80 }\nvariable \"_hidden\" {}\n")},
		"theirs/tasks/main.yml": {}, "theirs/defaults/main.yml": {Data: []byte("port: 80\n")},
	}))
	for _, role := range []string{"own", "theirs"} {
		entry, _ := New(nil, []string{roles}).Entry(role)
		require.Equal(t, role+"\n\n  port (any; default 80)\n", entry.Text())
	}
}
