package release

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNextRevision(t *testing.T) {
	for name, c := range map[string]struct {
		stored   state
		helm     int
		phase    phase
		revision int
	}{
		"new":                     {state{}, 0, installing, 1},
		"a failed install":        {state{Phase: installing, Revision: 1}, 0, installing, 1},
		"deployed":                {state{Phase: deployed, Revision: 1}, 0, upgrading, 2},
		"a failed upgrade":        {state{Phase: upgrading, Revision: 2}, 0, upgrading, 3},
		"half uninstalled":        {state{Phase: uninstalling, Revision: 4}, 0, installing, 1},
		"Helm's":                  {state{}, 7, upgrading, 8},
		"a take-over that failed": {state{Phase: upgrading, Revision: 8}, 7, upgrading, 9},
	} {
		phase, revision := nextRevision(c.stored, c.helm)
		require.Equal(t, []any{c.phase, c.revision}, []any{phase, revision}, name)
	}
}
