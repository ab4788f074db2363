// Package client is the way to a cluster: kubeconfigs, connections, discovery, retries and the lease.
// In check mode it also holds what the writes would have done, so that later reads see it.
package client

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube"
)

const (
	parallelism    = 32
	requestTimeout = 45 * time.Second
	// A server that never answered is more likely a wrong address than one that is restarting.
	firstContactPatience = 8 * time.Second
	outagePatience       = 90 * time.Second
)

// FieldManager is the name under which runner writes.
const FieldManager = "runner"

// Cluster is one API server, shared by all tasks that reach it.
type Cluster struct {
	// Name says which server this is, and how it was chosen.
	Name string
	// ID is equal for two ways to the same address and authority.
	ID string

	connection Connection
	// namespace is the context's own.
	namespace    string
	login        login
	dynamic      dynamic.Interface
	discovery    *discovery.DiscoveryClient
	answered     atomic.Bool
	kinds        kindCache
	schemas      schemaCache
	capabilities once.Map[int64, capabilities]
	lease        lease
	session      *Session
}

// DialFunc opens the connections to an API server.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// clusterKey is all of a configuration that decides which objects a request means.
type clusterKey struct {
	way                 any
	id, name, namespace string
}

// Connect prepares a client; it sends nothing. With dial, connections go through it and not through a proxy.
//
// way is any comparable value that says where the configuration came from. If it has led to this server before, the result is
// the same Cluster, which keeps its lease, takes the new credentials, and forgets what the server serves.
func (s *Session) Connect(way any, c *Config, dial DialFunc) (*Cluster, error) {
	authority := sha256.Sum256(append([]byte(c.rest.CAFile), c.rest.CAData...))
	key := clusterKey{way, fmt.Sprintf("%s %x", c.rest.Host, authority), fmt.Sprintf("%s (%s)", c.rest.Host, c.origin), c.namespace}
	s.mu.Lock()
	defer s.mu.Unlock()
	cluster := s.opened[key]
	if cluster != nil {
		cluster.kinds.expire()
		cluster.schemas.expire()
		return cluster, cluster.login.renew(c.rest)
	}
	cluster = &Cluster{Name: key.name, ID: key.id, connection: connectionOf(c.rest), namespace: c.namespace, session: s}
	if err := cluster.open(c.rest, dial); err != nil {
		return nil, err
	}
	s.opened[key] = cluster
	return cluster, nil
}

func (c *Cluster) open(config *rest.Config, dial DialFunc) (err error) {
	c.login.dialThrough(dial)
	if err := c.login.renew(config); err != nil {
		return err
	}
	config = rest.CopyConfig(config)
	config.QPS = -1
	config.UserAgent = "runner"
	config.WarningHandler = rest.NoWarnings{}
	connections := &http.Client{Transport: &c.login}
	c.dynamic, err = newDynamic(config, connections)
	if err != nil {
		return err
	}
	c.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, connections)
	return err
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
	// Predictions puts the client in check mode: each write is validated and goes there, and reads see it.
	Predictions *Predictions
}

// InCheckMode reports whether writes are only validated and predicted.
func (c *Client) InCheckMode() bool { return c.Predictions != nil }

// Quiet returns a client that reports no progress.
func (c Client) Quiet() *Client {
	c.Progress = func(string) {}
	return &c
}

// Elsewhere returns a client with the same settings for another cluster.
func (c Client) Elsewhere(config *Config) (_ *Client, err error) {
	c.Cluster, err = c.session.Connect(nil, config, nil)
	return &c, err
}

// Namespace is the one for an object that names none.
func (c *Cluster) Namespace() string { return cmp.Or(c.namespace, "default") }

// REST is for the requests that are about no object, or about a subresource.
func (c *Cluster) REST() rest.Interface { return c.discovery.RESTClient() }

// ServerSideApply sends o once, and forces conflicts.
func ServerSideApply(
	ctx context.Context, api dynamic.ResourceInterface, o *kube.Object, manager string, dryRun []string,
) (*kube.Object, error) {
	body, err := kube.ApplyBody(o)
	if err != nil {
		return nil, err
	}
	return api.Patch(ctx, o.GetName(), types.ApplyPatchType, body,
		metav1.PatchOptions{FieldManager: manager, Force: new(true), FieldValidation: metav1.FieldValidationStrict, DryRun: dryRun})
}

// Get returns nil when the object, or its kind, is not there.
func (c *Client) Get(ctx context.Context, ref kube.Ref) (*kube.Object, error) {
	api, ref, err := c.Locate(ctx, ref)
	if err != nil {
		return nil, IgnoreMissing(err)
	}
	if p, found := c.Predicted(ref); found {
		return p.get()
	}
	return c.GetStored(ctx, api, ref)
}

// GetStored asks the server, whatever a check has predicted.
func (c *Client) GetStored(ctx context.Context, api dynamic.ResourceInterface, ref kube.Ref) (*kube.Object, error) {
	o, err := Retry(ctx, c, ref, func(ctx context.Context) (*kube.Object, error) { return api.Get(ctx, ref.Name, metav1.GetOptions{}) })
	return o, IgnoreMissing(err)
}

// IgnoreMissing drops the error for an object or a kind that is not there.
func IgnoreMissing(err error) error {
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNoKind) {
		return nil
	}
	return err
}
