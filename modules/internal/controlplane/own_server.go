package controlplane

import (
	"context"
	"net"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/module"
)

func nodeRef(name string) kube.Ref { return kube.Ref{APIVersion: "v1", Kind: "Node", Name: name} }

// connectOwnServer logs in with admin.conf at the host's own API server, since the cluster's endpoint may be the host that is down.
// Every API server's certificate is good for the endpoint's name.
func connectOwnServer(ctx context.Context, c *module.Call, session *client.Session) (*client.Client, error) {
	h, err := readControlPlane(ctx, c)
	if err != nil {
		return nil, err
	}
	read := func(file string) ([]byte, error) { return h.Host.ReadPrivileged(ctx, file) }
	text, err := read(h.config("admin.conf"))
	if err != nil {
		return nil, err
	}
	config, err := client.EmbeddedConfig(text, "", "the API server of "+h.Hostname, read)
	if err != nil {
		return nil, err
	}
	for _, credential := range config.Credentials() {
		c.Env.Secrets().Add(credential)
	}
	cluster, err := session.Connect(h.Hostname, config, func(ctx context.Context, network, _ string) (net.Conn, error) {
		return h.dial(ctx, network, h.pods[apiServer].Address())
	})
	return &client.Client{Cluster: cluster, Progress: c.Env.Progress}, err
}
