package tests

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/tests/lab"
)

func TestInputPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range lab.Oversizes() {
		t.Run(c.Name, func(t *testing.T) {
			p := newProject(t)
			args, err := c.Write(p.dir)
			require.NoError(t, err)
			cmd := p.command("runner", args...)
			out, _ := cmd.CombinedOutput()
			require.Less(t, len(out), 64<<10, "the refusal is too long to read")
			require.Contains(t, string(out), c.Want)
			require.Equal(t, c.Code, cmd.ProcessState.ExitCode())
		})
	}
}
