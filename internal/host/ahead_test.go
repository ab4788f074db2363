package host

import (
	"os/user"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/host/transport"
)

func TestAPathInAHomeFolderIsLookedAheadAt(t *testing.T) {
	me, err := user.Current()
	require.NoError(t, err)
	paths := []string{"~/a", "~" + me.Username + "/b"}
	first := localSession(t, false)
	first.Ahead = func() []transport.Probe {
		return []transport.Probe{statProbe(paths[0]), statProbe("~no-such-user/c"), statProbe(paths[1])}
	}
	_, err = first.Look(t.Context(), statProbe("/"))
	require.NoError(t, err)

	next := &Session{Machine: first.Machine}
	for _, name := range paths {
		name, err := next.Expand(t.Context(), name)
		require.NoError(t, err)
		_, err = next.Look(t.Context(), statProbe(name))
		require.NoError(t, err)
	}
	require.False(t, next.HasAsked())
}
