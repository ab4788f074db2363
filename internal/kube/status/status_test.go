package status

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/value"
)

func TestProblems(t *testing.T) {
	controlPlane := func(certificate string) string {
		return `{"exists": true, "time": "2030-01-01T00:00:00Z", "certificates": [{"name": "x", "expires": "2031-01-01T00:00:00Z"}, ` +
			certificate + "]}"
	}
	for _, c := range []struct{ result, want string }{
		{controlPlane(`{"name": "y", "expires": "2030-02-01T00:00:00Z"}`), ""},
		{
			controlPlane(`{"name": "y", "expires": "2030-01-30T00:00:00Z"}`),
			"a: the certificate y expires on 2030-01-30. Run renew-certificates.hcl",
		},
		{
			controlPlane(`{"name": "ca", "authority": true, "expires": "2029-01-01T00:00:00Z"}`),
			"a: the certificate ca expired on 2029-01-01. kubeadm cannot renew an authority",
		},
		{`{"resources": [{"metadata": {"name": "n"}}]}`, "the node n is not ready"},
		{`{"roles": [{"name": "web", "problems": ["Pod a: it does not exist"]}]}`, "web: Pod a: it does not exist"},
	} {
		result, err := value.FromJSON(c.result)
		require.NoError(t, err)
		s := Of([]event.Event{{Kind: event.TaskEnded, Status: event.OK, Host: "a", Result: result}})
		assert.Equal(t, c.want, strings.Join(s.Problems, "\n"))
		assert.Equal(t, c.want == "", s.Healthy)
	}
	assert.False(t, Of(nil).Healthy, "an inventory with no control plane")
}
