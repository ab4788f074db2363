package faults

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
	"github.com/runner/runner/tests/lab/labtest"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range lab.Oversizes() {
		t.Run(c.Name, func(t *testing.T) {
			p := labtest.NewProject(t)
			args, err := c.Write(p.Dir)
			require.NoError(t, err)
			cmd := p.Command("runner", args...)
			out, _ := cmd.CombinedOutput()
			require.Less(t, len(out), 64<<10, "the refusal is too long to read")
			require.Contains(t, string(out), c.Want)
			require.Equal(t, c.Code, cmd.ProcessState.ExitCode())
		})
	}
}
