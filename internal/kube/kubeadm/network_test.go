package kubeadm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestSignsOfAPodNetwork(t *testing.T) {
	objects := func(text string) []value.Value {
		list, err := value.FromJSON("[" + text + "]")
		require.NoError(t, err)
		return list.Items()
	}
	daemonSet := func(name, volume string) []value.Value {
		return objects(`{"metadata": {"namespace": "ns", "name": "` + name + `"},
			"spec": {"template": {"spec": {"volumes": [{"emptyDir": {}}, ` + volume + `]}}}}`)
	}
	nodes := objects(`{"metadata": {"name": "new"}},
		{"metadata": {"name": "up"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}},
		{"metadata": {"name": "down"}, "status": {"conditions": [{"type": "Ready", "status": "False"}, {"type": "Other", "status": "True"}]}}`)

	for name, c := range map[string]struct {
		survey NetworkSurvey
		want   []string
	}{
		"nothing":              {NetworkSurvey{}, nil},
		"a log collector":      {NetworkSurvey{DaemonSets: daemonSet("logs", `{"hostPath": {"path": "/var/log"}}`)}, nil},
		"Podman's bridge":      {NetworkSurvey{Files: []string{"/net.d/87-podman.conflist", "/net.d/99-loopback.conf"}, Nodes: nodes}, nil},
		"a file of one's own":  {NetworkSurvey{Files: []string{"/podman/10-own.conf"}, Nodes: nodes}, []string{"/podman/10-own.conf"}},
		"ready without a file": {NetworkSurvey{Nodes: nodes}, []string{"the node up is ready"}},
		"an agent": {
			NetworkSurvey{DaemonSets: daemonSet("agent", `{"hostPath": {"path": "/etc/cni/net.d/"}}`)},
			[]string{"the DaemonSet ns/agent"},
		},
		"the record comes first": {
			NetworkSurvey{Recorded: "calico", DaemonSets: daemonSet("calico-node", "{}"), Operators: objects("{}")},
			[]string{"calico", "the DaemonSet ns/calico-node", "Calico's operator"},
		},
	} {
		assert.Equal(t, c.want, c.survey.Signs(), name)
	}
}
