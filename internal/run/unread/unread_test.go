package unread

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/value"
)

func TestFind(t *testing.T) {
	for inventory, want := range map[string][]string{
		"metallb_enabled: true\nport: 1\nin_template: 1\nquoted: 1\nafter_map: 1": nil,
		"plain_text: 1":                         {"f:1: plain_text"},
		"port: '{{ a }}'\na: ['{{ b }}']\nb: 1": nil,
		"a: '{{ b }}'\nb: 1":                    {"f:1: a", "f:2: b"},
		"ntp_enabled: 'False'\nbgp_enabled: 1":  {"f:1: ntp_enabled", "f:2: bgp_enabled"},
		"node_labels: {}":                       {"f:1: node_labels"},
		"other: 1\nkubernetes_audit: yes\nmetalb_enabled: true": {
			`f:3: metalb_enabled. Did you mean "metallb_enabled"?`, "f:2: kubernetes_audit. Kubespray would act on it: its default is false.",
			"f:1: other",
		},
		"runner_ignore_variables: ['docker_*', a]\ndocker_x: 1\na: 1\nab: 1": {"f:4: ab"},
		"dns_domain: x\nip: 1":                      {"f:1: dns_domain. It takes effect only with kube_bootstrap: true."},
		"dns_domain: x\nkube_bootstrap: false":      nil,
		"runner_ignore_variables: a, b\na: 1\nb: 1": nil,
	} {
		node, problems := value.ParseYAML("f", []byte(inventory))
		require.Empty(t, problems)
		var got []string
		for _, v := range Find(Search{
			Inventory: []value.Vars{node.Vars()}, Known: []string{"metallb_enabled", "vip_enabled", "dns_domain", "kube_bootstrap"},
			Mentioned: map[string]bool{"port": true}, Dormant: map[string]string{"dns_domain": "kube_bootstrap", "metallb_enabled": "other"},
			Templates: func() []string {
				return []string{"{ {% if in_template %}\nplain_text\n{{ hostvars[h]['quoted'] }}\n{{ {1: {2: 3}} | combine(after_map) }}{"}
			},
		}) {
			got = append(got, v.String())
		}
		assert.Equal(t, want, got, inventory)
	}
}
