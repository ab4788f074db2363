package status

import (
	"fmt"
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
		{`{"files": [{"path": "/state/leading"}]}`, "an upgrade is unfinished. Unless it is running now, run upgrade-cluster.hcl again"},
		{
			`{"exists": true, "ready": true, "server": "https://gone:6443"}`,
			"the cluster's endpoint, https://gone:6443, does not answer. If it is lost, run move-endpoint.hcl",
		},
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

func TestNotes(t *testing.T) {
	host := func(server, kubelet string, cordoned bool) string {
		return fmt.Sprintf(`{"exists": true, "address": "192.0.2.1:6443", "server": "https://%s:6443", "versions": {"kube-apiserver": "v1.34.3"},
			"etcd_members": [{}, {}, {}], "resources": [{"metadata": {"name": "n"}, "spec": {"unschedulable": %t},
			"status": {"nodeInfo": {"kubeletVersion": %q}, "conditions": [{"type": "Ready", "status": "True"}]}}]}`, server, cordoned, kubelet)
	}
	for answer, want := range map[string]string{
		host("api.example", "v1.34.3+vendor", false): "^$",
		host("api.example", "v1.34.3", true):         "^the node n is cordoned$",
		host("api.example", "v1.33.4", false):        "^the hosts run v1.33.4 and v1.34.3",
		host("192.0.2.1", "v1.34.3", false):          "^the endpoint rests on a:",
	} {
		result, err := value.FromJSON(answer)
		require.NoError(t, err)
		s := Of([]event.Event{{Kind: event.TaskEnded, Status: event.OK, Host: "a", Result: result}})
		assert.Regexp(t, want, strings.Join(s.Notes, "\n"))
		assert.True(t, s.Healthy)
	}
}
