package host

import (
	"io/fs"
	"os/user"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestExpand(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	root, err := user.Lookup("root")
	require.NoError(t, err)
	s := localSession(t, false)
	for path, want := range map[string]string{
		"~": "/home/me", "~/a": "/home/me/a", "$HOME/a": "/home/me/a", "${HOME}": "/home/me", "~root/a": root.HomeDir + "/a",
		"a/~": "a/~", "/a/$HOME": "/a/$HOME", "$HOMES": "$HOMES", "~draft": "~draft",
	} {
		got, err := s.Expand(t.Context(), path)
		require.NoError(t, err)
		require.Equal(t, want, got)
	}
	_, err = s.Expand(t.Context(), "~not-yet-made/a")
	require.ErrorIs(t, err, fs.ErrNotExist)
	s.Env = map[string]string{"HOME": "/other"}
	got, err := s.Expand(t.Context(), "~/a")
	require.NoError(t, err)
	require.Equal(t, "/other/a", got)
}
