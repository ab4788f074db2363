package kube

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"
)

const (
	parallelism    = 32
	requestTimeout = 45 * time.Second
	// A server that never answered is more likely a wrong address than one that is restarting.
	firstContactPatience = 8 * time.Second
	outagePatience       = 90 * time.Second
)

// Cluster is one API server, shared by all tasks that reach it.
type Cluster struct {
	// Name says which server this is, and how it was chosen.
	Name string
	// ID is equal for two ways to the same address and authority.
	ID string

	config    *Config
	http      *http.Client
	dialer    *connrotation.Dialer
	dynamic   dynamic.Interface
	discovery *discovery.DiscoveryClient
	answered  atomic.Bool
	kinds     kindCache
	lease     lease
	schemas   apiGroupSchemas
	session   *Session
	// mayMutate says that the run brings a webhook, which may complete objects before they are validated.
	mayMutate  atomic.Bool
	crdWritten atomic.Pointer[time.Time]
}

// DialFunc opens the connections to an API server.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Connect prepares a client; it sends nothing. With dial, connections go through it and not through a proxy.
func (s *Session) Connect(c *Config, dial DialFunc) (*Cluster, error) {
	config := rest.CopyConfig(c.rest)
	config.QPS = -1
	config.UserAgent = "runner"
	config.WarningHandler = rest.NoWarnings{}
	if dial != nil {
		config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	} else {
		dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	cluster := &Cluster{
		Name: fmt.Sprintf("%s (%s)", config.Host, c.origin), config: &Config{config, c.namespace, c.origin},
		dialer: connrotation.NewDialer(dial), session: s,
	}
	cluster.ID = fmt.Sprintf("%s %x", config.Host, sha256.Sum256(append([]byte(config.CAFile), config.CAData...)))
	config.Dial = cluster.dialer.DialContext
	var err error
	cluster.http, err = rest.HTTPClientFor(config)
	if err != nil {
		return nil, err
	}
	cluster.dynamic, err = dynamic.NewForConfigAndClient(config, cluster.http)
	if err != nil {
		return nil, err
	}
	cluster.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, cluster.http)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.opened = append(s.opened, cluster)
	return cluster, nil
}

// Client is a cluster with the settings of one task.
type Client struct {
	*Cluster
	// Timeout bounds each wait, and the retries of a webhook that is not up.
	Timeout time.Duration
	// RecordNamespace holds the records and the lease.
	RecordNamespace string
	// Progress hears what is being waited for.
	Progress func(string)
	// Predictions makes this a check: each write is validated and goes there, and reads see it.
	Predictions *Predictions
	// Expected, if set, returns the manifests that the run is certain to apply to an object.
	Expected func(Ref) []*Object
}

// Get returns nil when the object, or its kind, is not there.
func (c *Client) Get(ctx context.Context, ref Ref) (*Object, error) {
	api, ref, err := c.locate(ctx, ref)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	if p, found := c.predicted(ref); found {
		return p.get()
	}
	return c.getStored(ctx, api, ref)
}

func (c *Client) getStored(ctx context.Context, api dynamic.ResourceInterface, ref Ref) (*Object, error) {
	o, err := retry(ctx, c, ref, func(ctx context.Context) (*Object, error) { return api.Get(ctx, ref.Name, metav1.GetOptions{}) })
	return o, ignoreMissing(err)
}

func ignoreMissing(err error) error {
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNoKind) {
		return nil
	}
	return err
}
