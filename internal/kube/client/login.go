package client

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync/atomic"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/connrotation"

	"github.com/runner/runner/internal/concurrent/waits"
)

// login is a cluster's transport. Its credentials can be replaced while requests, and the lease's renewals, go on.
type login struct {
	dialer   *connrotation.Dialer
	tunneled bool
	current  atomic.Pointer[http.RoundTripper]
	timing   timing

	// digest stands for the settings of current. It and renewals are guarded by the session's lock.
	digest   [sha256.Size]byte
	renewals int
}

func (l *login) RoundTrip(request *http.Request) (*http.Response, error) {
	if waits.IsKept(request.Context()) {
		return l.timing.roundTrip(*l.current.Load(), request)
	}
	return (*l.current.Load()).RoundTrip(request)
}

func (l *login) dialThrough(dial DialFunc) {
	l.tunneled = dial != nil
	if dial == nil {
		dial = (&net.Dialer{Timeout: 10 * time.Second}).DialContext
	}
	l.dialer = connrotation.NewDialer(dial)
}

// renew keeps the open connections if config logs in just as before.
func (l *login) renew(config *rest.Config) error {
	config = rest.CopyConfig(config)
	l.renewals++
	if config.ExecProvider != nil {
		// client-go remembers a program's answer for as long as its settings are the same.
		config.ExecProvider = config.ExecProvider.DeepCopy()
		config.ExecProvider.Env = append(config.ExecProvider.Env, api.ExecEnvVar{Name: "RUNNER_LOGIN", Value: fmt.Sprint(l.renewals)})
	}
	digest := digestOf(config)
	if digest == l.digest {
		return nil
	}
	config.UserAgent = "runner"
	config.Dial = l.dialer.DialContext
	if l.tunneled {
		config.Proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	}
	if err := useOwnAuthProvider(config); err != nil {
		return err
	}
	transport, err := rest.TransportFor(config)
	if err != nil {
		return err
	}
	l.digest = digest
	if old := l.current.Swap(&transport); old != nil {
		utilnet.CloseIdleConnectionsFor(*old)
	}
	return nil
}

// useOwnAuthProvider keeps the tokens of different logins apart. client-go would share the first among all users of one server and issuer.
func useOwnAuthProvider(config *rest.Config) error {
	if config.AuthProvider == nil {
		return nil
	}
	settings, _ := json.Marshal(config.AuthProvider)
	cacheKey := fmt.Sprintf("%s %x", config.Host, sha256.Sum256(settings))
	provider, err := rest.GetAuthProvider(cacheKey, config.AuthProvider, config.AuthConfigPersister)
	if err != nil {
		return err
	}
	config.AuthProvider = nil
	config.Wrap(provider.WrapTransport)
	return nil
}

// digestOf covers all that a transport is made from, with the content of the files that it names.
func digestOf(c *rest.Config) [sha256.Size]byte {
	parts := []any{
		c.Username, c.Password, c.BearerToken, c.Impersonate, c.AuthProvider, c.ExecProvider, c.TLSClientConfig, c.DisableCompression,
	}
	if c.Proxy != nil {
		request, err := http.NewRequest(http.MethodGet, c.Host, nil)
		if err == nil {
			proxy, _ := c.Proxy(request)
			parts = append(parts, fmt.Sprint(proxy))
		}
	}
	for _, file := range []string{c.CAFile, c.CertFile, c.KeyFile, c.BearerTokenFile} {
		content, _ := os.ReadFile(file) // a file that cannot be read is reported when the transport is made
		parts = append(parts, content)
	}
	text, _ := json.Marshal(parts)
	return sha256.Sum256(text)
}
