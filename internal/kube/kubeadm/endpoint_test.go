package kubeadm

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIsEndpoint(t *testing.T) {
	for _, c := range []struct {
		server   string
		resolved []string
		want     bool
	}{
		{"https://192.0.2.1:6443", nil, true},
		{"https://cp1:6443/", nil, true},
		{"https://[2001:db8::1]:6443", nil, true},
		{"https://192.0.2.10:6443", []string{"192.0.2.10 STREAM"}, false},
		{"https://api.example", []string{"192.0.2.1  STREAM api.example", "192.0.2.1  DGRAM"}, true},
		{"https://api.example", []string{"192.0.2.1  STREAM api.example", "192.0.2.2  STREAM"}, false},
		{"https://api.example", nil, false},
	} {
		leaver := Leaver{
			Names: []string{"CP1", "192.0.2.1"}, PeerURLs: []string{"https://[2001:db8::1]:2380"}, Server: c.server, Resolved: c.resolved,
		}
		assert.Equal(t, c.want, leaver.IsEndpoint(), "%s %s", c.server, c.resolved)
	}
}
