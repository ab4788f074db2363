package client

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// everyServersName is in the certificate of each API server, whatever its addresses are.
const everyServersName = "kubernetes"

// KubeconfigForThisMachine returns a host's kubeconfig with a server that has just accepted it from here: its own, or else
// the first of the addresses that does. With only set, no other server is tried.
func KubeconfigForThisMachine(ctx context.Context, text []byte, addresses []string, only string) ([]byte, error) {
	config, _, err := loadContext(text, "", func(name string) ([]byte, error) { return nil, fmt.Errorf("it needs the host's file %s", name) })
	if err != nil {
		return nil, err
	}
	cluster := config.Clusters[config.Contexts[config.CurrentContext].Cluster]
	if cluster == nil {
		return nil, errors.New("it names no cluster")
	}
	servers := []string{cluster.Server}
	if only != "" {
		servers, addresses = nil, []string{only}
	}
	for _, address := range addresses {
		if server := "https://" + strings.TrimPrefix(address, "https://"); !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	var refusals []string
	for _, cluster.Server = range servers {
		cluster.TLSServerName = ""
		err = try(ctx, config)
		if errors.As(err, new(x509.HostnameError)) {
			cluster.TLSServerName = everyServersName
			err = try(ctx, config)
		}
		if err == nil {
			return clientcmd.Write(*config)
		}
		refusals = append(refusals, fmt.Sprintf("  %s: %v", cluster.Server, err))
	}
	return nil, fmt.Errorf("no API server accepts it from this machine:\n%s\n"+
		"Name one that does with --server, such as the near end of an SSH tunnel",
		strings.Join(refusals, "\n"))
}

// try asks for a path that a server shows only to those who have logged in.
func try(ctx context.Context, config *api.Config) error {
	settings, err := clientcmd.NewDefaultClientConfig(*config, nil).ClientConfig()
	if err != nil {
		return err
	}
	settings.Timeout = 10 * time.Second
	client, err := rest.HTTPClientFor(settings)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, settings.Host+"/api", nil)
	if err != nil {
		return err
	}
	answer, err := client.Do(request)
	if err != nil {
		return cmp.Or(errors.Unwrap(err), err)
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return errors.New(answer.Status)
	}
	return nil
}
