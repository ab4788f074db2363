package kube

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"github.com/runner/runner/internal/pause"
)

const (
	fieldManager   = "runner"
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
	// pretended holds the Namespaces and CRDs that a check would have made.
	pretended sync.Map
}

// DialFunc opens the connections to an API server.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// Connect prepares a client; it sends nothing. With dial, connections go through it and not through a proxy.
// holder names this run in the lease; two ways to one cluster must share it, or they would wait for each other.
func Connect(c *Config, dial DialFunc, holder string) (*Cluster, error) {
	config := rest.CopyConfig(c.rest)
	config.QPS, config.UserAgent, config.WarningHandler = -1, "runner", rest.NoWarnings{}
	if dial != nil {
		config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	} else {
		dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	cluster := &Cluster{Name: fmt.Sprintf("%s (%s)", config.Host, c.origin), config: &Config{config, c.namespace, c.origin}, dialer: connrotation.NewDialer(dial)}
	cluster.ID, cluster.lease.holder = fmt.Sprintf("%s %x", config.Host, sha256.Sum256(append([]byte(config.CAFile), config.CAData...))), holder
	config.Dial = cluster.dialer.DialContext
	var err error
	if cluster.http, err = rest.HTTPClientFor(config); err != nil {
		return nil, err
	}
	if cluster.dynamic, err = dynamic.NewForConfigAndClient(config, cluster.http); err != nil {
		return nil, err
	}
	cluster.discovery, err = discovery.NewDiscoveryClientForConfigAndClient(config, cluster.http)
	return cluster, err
}

// Close frees the lease and the connections.
func (c *Cluster) Close() {
	c.lease.release()
	c.dialer.CloseAll()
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
}

func isWebhookDown(err error) bool {
	return strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "conversion webhook")
}

func isTransient(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		// A manifest that does not fit the schema also comes back as a 500.
		malformed := strings.Contains(err.Error(), "typed patch object") || strings.Contains(err.Error(), "cannot unmarshal")
		code := status.Status().Code
		return code == http.StatusTooManyRequests || apierrors.IsConflict(err) || code >= 500 && !malformed
	}
	var network *net.OpError
	return errors.As(err, &network) && network.Op != "remote error" || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.DeadlineExceeded) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) ||
		strings.Contains(err.Error(), "connect failed") || strings.Contains(err.Error(), "TLS handshake timeout") || strings.Contains(err.Error(), "stream error")
}

// retry repeats a request, with back-off, while its failure may pass. Its error names what.
func retry[T any](ctx context.Context, c *Client, what fmt.Stringer, request func(context.Context) (T, error)) (T, error) {
	start := time.Now()
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		result, err := request(attempt)
		cancel()
		var status apierrors.APIStatus
		if err == nil || errors.As(err, &status) {
			c.answered.Store(true)
		}
		if err == nil {
			return result, nil
		}
		patience := outagePatience
		if isWebhookDown(err) {
			patience = c.Timeout
		} else if !c.answered.Load() {
			patience, err = firstContactPatience, fmt.Errorf("cannot reach %s: %w", c.Name, err)
		}
		if ctx.Err() == nil && (!isTransient(err) || time.Since(start) > patience) {
			return result, fmt.Errorf("%s: %w", what, err)
		}
		c.Progress(fmt.Sprintf("retrying %s: %v", what, err))
		if err := pause.For(ctx, delay); err != nil {
			return result, err
		}
	}
}

// each works on all items at once, and reports every distinct failure.
func each[T any](items []T, work func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelism)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error { errs[i] = work(i, item); return nil })
	}
	_ = group.Wait()
	seen := map[string]bool{}
	for i, err := range errs {
		if err != nil {
			_, cause, _ := strings.Cut(err.Error(), "cannot reach ")
			key := cmp.Or(cause[:min(len(cause), 20)], err.Error())
			if seen[key] {
				errs[i] = nil
			}
			seen[key] = true
		}
	}
	return errors.Join(errs...)
}

// Get returns nil when the object, or its kind, is not there.
func (c *Client) Get(ctx context.Context, ref Ref) (*Object, error) {
	api, ref, err := c.locate(ctx, ref)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	o, err := retry(ctx, c, ref, func(ctx context.Context) (*Object, error) { return api.Get(ctx, ref.Name, metav1.GetOptions{}) })
	return o, ignoreMissing(err)
}

// List returns the objects of a kind; in all namespaces when ref has none.
func (c *Client) List(ctx context.Context, ref Ref, labels, fields string) ([]*Object, error) {
	k, err := c.kind(ctx, ref)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	list, err := retry(ctx, c, ref, func(ctx context.Context) (*unstructured.UnstructuredList, error) {
		return k.api(c.Cluster, ref.Namespace).List(ctx, metav1.ListOptions{LabelSelector: labels, FieldSelector: fields})
	})
	if err != nil {
		return nil, ignoreMissing(err)
	}
	objects := make([]*Object, len(list.Items))
	for i := range list.Items {
		objects[i] = &list.Items[i]
	}
	return objects, nil
}

func ignoreMissing(err error) error {
	if apierrors.IsNotFound(err) || errors.Is(err, ErrNoKind) {
		return nil
	}
	return err
}
