package client

import (
	"context"
	"errors"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/runner/runner/internal/kube"
)

// Description is what a server says of itself, and how it is reached.
type Description struct {
	Connection Connection
	Version    *version.Info
	// Kinds has those of each API version, and Preferred the versions that their groups prefer.
	Kinds     map[string][]metav1.APIResource
	Preferred map[string]bool
}

// Connection is the part of a kubeconfig that is no secret.
type Connection struct {
	Host, Username, CertFile, CAFile string
	Verifies                         bool
}

func connectionOf(config *rest.Config) Connection {
	return Connection{Host: config.Host, Username: config.Username, CertFile: config.CertFile, CAFile: config.CAFile, Verifies: !config.Insecure}
}

// Describe passes over an aggregated API that is down.
func (c *Client) Describe(ctx context.Context) (*Description, error) {
	return Retry(ctx, c, kube.Ref{Kind: "The server's list of APIs"}, func(ctx context.Context) (*Description, error) {
		groups, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
		if err != nil && !errors.As(err, new(*discovery.ErrGroupDiscoveryFailed)) {
			return nil, err
		}
		d := &Description{Connection: c.connection, Kinds: map[string][]metav1.APIResource{}, Preferred: map[string]bool{}}
		for _, group := range groups {
			d.Preferred[group.PreferredVersion.GroupVersion] = true
		}
		for _, list := range lists {
			for _, resource := range list.APIResources {
				if !strings.Contains(resource.Name, "/") {
					d.Kinds[list.GroupVersion] = append(d.Kinds[list.GroupVersion], resource)
				}
			}
		}
		d.Version, err = c.discovery.ServerVersionWithContext(ctx)
		return d, err
	})
}
