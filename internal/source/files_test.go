package source

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestBelow(t *testing.T) {
	here := t.TempDir()
	t.Chdir(here)
	for _, c := range []struct{ dir, name, want string }{
		{".", "a/b", "a/b"},
		{".", filepath.Join(here, "a"), "a"},
		{here, "./a/../b", "b"},
		{"a", "a", "."},
		{"a", "ab", ""},
		{".", "../a", ""},
	} {
		rest, ok := Below(c.dir, c.name)
		require.Equal(t, c.want != "", ok, c)
		if ok {
			require.Equal(t, c.want, rest, c)
		}
	}
}
