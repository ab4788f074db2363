package kubeadm

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func clusterConfiguration(t *testing.T, fields string) value.Value {
	node, problems := value.ParseYAML("f", []byte("{ClusterConfiguration: {"+fields+"}}"))
	require.Empty(t, problems)
	return node.Raw()
}

func TestDrift(t *testing.T) {
	const (
		apiServer, networking = "ClusterConfiguration.apiServer", "ClusterConfiguration.networking"
		quiet, verbose        = "apiServer: {extraArgs: [{name: v, value: '1'}]}", "apiServer: {extraArgs: [{name: v, value: '4'}]}"
		encrypts              = "apiServer: {extraArgs: [{name: encryption-provider-config, value: /keys}]}"
	)
	digests := map[string]string{apiServer: "a", networking: "b", "/etc/file.conf": "c"}
	for name, c := range map[string]struct {
		settings       Settings
		stored, wanted string
		drift, refusal string
	}{
		"as recorded":    {settings: Settings{Recorded: digests}, stored: quiet, wanted: verbose},
		"an edited file": {settings: Settings{Recorded: digests, Edited: []string{"/etc/file.conf"}}, drift: "/etc/file.conf"},
		"a changed, a new and a dropped setting": {
			settings: Settings{Recorded: map[string]string{apiServer: "old", networking: "b", "/etc/old": "d"}},
			drift:    "/etc/file.conf /etc/old " + apiServer,
		},
		"no record, and kubeadm's defaults": {stored: quiet + ", clusterName: kubernetes", wanted: quiet},
		"no record, and another value":      {stored: quiet, wanted: verbose, drift: apiServer},
		"no record, and another tool's flag": {
			stored: "scheduler: {extraArgs: [{name: v}]}", drift: "ClusterConfiguration.scheduler", refusal: "lacks: scheduler --v.",
		},
		"the same, taken over":     {settings: Settings{TakeOver: true}, stored: quiet, drift: apiServer},
		"encryption is turned off": {settings: Settings{Recorded: digests}, stored: encrypts, refusal: "encrypts its Secrets"},
		"another subnet": {
			stored: "networking: {podSubnet: 10.1.0.0/16}", wanted: "networking: {podSubnet: 10.2.0.0/16}",
			drift: networking, refusal: "kube_pods_subnet is 10.1.0.0/16 in the cluster, and cannot become 10.2.0.0/16.",
		},
		"another kind of etcd":       {stored: "etcd: {external: {}}", wanted: "etcd: {local: {}}", refusal: "is external in the cluster"},
		"the default folder of keys": {stored: "certificatesDir: /etc/kubernetes/pki"},
		"another folder of keys":     {stored: "certificatesDir: /etc/ssl", refusal: "certificatesDir is /etc/ssl"},
	} {
		s := c.settings
		s.Digests = digests
		s.Stored = clusterConfiguration(t, c.stored)
		s.Wanted = clusterConfiguration(t, c.wanted)
		refusals := strings.Join(s.Refusals(), "\n")
		assert.Equal(t, c.drift, strings.Join(s.Drift(), " "), name)
		assert.Contains(t, refusals, c.refusal, name)
		assert.Equal(t, c.refusal == "", refusals == "", name)
	}
}

func TestAClusterThatDidNotAnswerShowsNoDrift(t *testing.T) {
	s := Settings{Digests: map[string]string{"ClusterConfiguration.clusterName": "a"}, Wanted: clusterConfiguration(t, "clusterName: a")}
	assert.Empty(t, s.Drift())
	assert.Empty(t, s.Refusals())
}
