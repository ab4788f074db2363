package kubeadm

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestWhenAKubeletIsBack(t *testing.T) {
	started := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct{ version, ready, reported, want string }{
		{"v1.34.3", "True", "12:00:00", "<nil>"},
		{"v1.34.3+vendor.1", "True", "12:00:05", "<nil>"},
		{"v1.34.3", "True", "11:59:59", "has not reported since it was restarted"},
		{"v1.33.4", "True", "12:00:05", "reports v1.33.4, not v1.34.3"},
		{"v1.34.3", "False", "12:00:05", "the node n is not ready"},
	} {
		object, err := value.FromJSON(fmt.Sprintf(`{"metadata": {"name": "n"}, "status": {"nodeInfo": {"kubeletVersion": %q},
			"conditions": [{"type": "Ready", "status": %q, "lastHeartbeatTime": "2030-01-01T%sZ"}]}}`, c.version, c.ready, c.reported))
		require.NoError(t, err)
		assert.Contains(t, fmt.Sprint(NodeOf(object).CheckBack("v1.34.3", started)), c.want)
	}
}
