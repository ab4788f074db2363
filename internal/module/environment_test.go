package module

import (
	"context"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

type hostWithOtherHome struct{ Host }

func (hostWithOtherHome) Environment() map[string]string { return map[string]string{"HOME": "/other"} }

func (hostWithOtherHome) Identity(context.Context) (string, fs.FileMode, error) {
	return "/home/ann", 0, nil
}

func TestWithLoginHome(t *testing.T) {
	m := &Module{Plan: func(_ context.Context, c *Call) (Plan, error) {
		return Plan{Result: Result{Msg: c.Args.String("dest")}}, nil
	}}
	m.WithLoginHome("dest")
	for given, want := range map[string]string{"~": "/home/ann", "~/a/": "/home/ann/a/", "~bob/a": "~bob/a", "$HOME/a": "$HOME/a"} {
		plan, err := m.Plan(t.Context(), &Call{Host: hostWithOtherHome{}, Args: Args{"dest": value.String(given)}})
		require.NoError(t, err)
		require.Equal(t, want, plan.Msg)
	}
}
