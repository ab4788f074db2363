package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// defaultAgent is Ansible's, which servers and proxies may have been told to let through.
const defaultAgent = "ansible-httpget"

// Args declares how a request is made.
func Args() []module.Arg {
	return append([]module.Arg{
		module.Text("url", "An http, https or file URL. The connection is made from the host, through SSH.").AsRequired().
			WithCheck(checkURL),
		module.TextMap("headers", "Request headers."),
		module.CommaList("unredirected_headers", "Headers that are not sent on after a redirect."),
		module.Line("http_agent", "The User-Agent.").WithDefault(defaultAgent),
		module.Text("url_username", "The user for basic authentication.").WithAlias("user", "username"),
		module.Text("url_password", "Its password.").AsSecret().WithAlias("password"),
		module.Flag("force_basic_auth", true, "Send the user and password with the first request, and not only when the server asks.").
			WithAnsibleDefault(value.Bool(false)),
		module.Flag("validate_certs", true, "Check the server's certificate, against the authorities that the host trusts."),
		module.Path("ca_path", "A PEM file on the host with the authorities to trust instead.").OrEmpty(),
		module.Path("client_cert", "A PEM file on the host with a client certificate, and perhaps its key.").OrEmpty(),
		module.Path("client_key", "A PEM file on the host with that key.").OrEmpty(),
		module.Flag("use_proxy", true, "Obey http_proxy, https_proxy and no_proxy in the host's and the task's environment."),
		module.Flag("use_netrc", false, "With no other credentials, send those that the host's ~/.netrc has for the server.").
			WithAnsibleDefault(value.Bool(true)),
		module.Flag("decompress", true, "Unpack an answer whose Content-Encoding is gzip."),
		module.Duration("timeout", "How long the server may stay silent.").WithDefault(defaultTimeout.String()),
	}, module.Unsupported("Run curl in a command.", "ciphers", "use_gssapi")...)
}

func checkURL(v value.Value) error {
	const want = "it must be a URL that starts with http:// or https://, or a file:// URL"
	address, err := url.Parse(v.AsString())
	switch {
	case err == nil && slices.Contains([]string{"http", "https", "file"}, address.Scheme):
		return nil
	case err == nil && address.Scheme == "ftp":
		return module.NotSupported(want)
	}
	return errors.New(want)
}

// isOff is for a flag that is on in a module that does not declare it.
func isOff(a module.Args, name string) bool { return a.Has(name) && !a.Bool(name) }

// hostTransport connects, chooses a proxy and trusts servers as the host does.
type hostTransport struct {
	http.Transport
	call *module.Call
	// silence is reset by all traffic, and ends the request when it runs out.
	silence *time.Timer
	timeout time.Duration
}

// newTransport calls giveUp if the server stays silent for the task's timeout.
func newTransport(ctx context.Context, c *module.Call, giveUp func(error)) (*hostTransport, error) {
	config, err := tlsConfig(ctx, c)
	if err != nil {
		return nil, err
	}
	t := &hostTransport{call: c, timeout: cmp.Or(c.Args.Duration("timeout"), defaultTimeout)}
	t.Transport = http.Transport{TLSClientConfig: config, DialContext: t.dial, DisableKeepAlives: true, DisableCompression: true}
	t.Proxy, err = proxyOf(ctx, c)
	if err != nil {
		return nil, err
	}
	t.silence = time.AfterFunc(t.timeout, func() { giveUp(fmt.Errorf("the server was silent for %s", t.timeout)) })
	return t, nil
}

// RoundTrip fetches the host's authorities once a request needs them, which may be only after a redirect.
func (t *hostTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	config := t.TLSClientConfig
	if config.RootCAs == nil && !config.InsecureSkipVerify && t.usesTLS(r) {
		t.silence.Stop()
		authorities, err := hostAuthorities(r.Context(), t.call)
		if err != nil {
			return nil, err
		}
		config.RootCAs = authorities
		t.silence.Reset(t.timeout)
	}
	return t.Transport.RoundTrip(r)
}

func (t *hostTransport) usesTLS(r *http.Request) bool {
	proxy, _ := t.Proxy(r)
	return r.URL.Scheme == "https" || proxy != nil && proxy.Scheme == "https"
}

func (t *hostTransport) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if t.call.Args.Has("unix_socket") {
		network, address = "unix", t.call.Args.String("unix_socket")
	}
	conn, err := t.call.Host.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn, func() { t.silence.Reset(t.timeout) }}, nil
}

func proxyOf(ctx context.Context, c *module.Call) (func(*http.Request) (*url.URL, error), error) {
	if isOff(c.Args, "use_proxy") || c.Args.Has("unix_socket") {
		return http.ProxyURL(nil), nil
	}
	env, err := c.Environment(ctx)
	// As in Python, the name in lower case beats the other, even if it is empty.
	variable := func(name string) string {
		if text, isSet := env[name]; isSet {
			return text
		}
		return env[strings.ToUpper(name)]
	}
	config := httpproxy.Config{HTTPProxy: variable("http_proxy"), HTTPSProxy: variable("https_proxy"), NoProxy: variable("no_proxy")}
	proxy := config.ProxyFunc()
	return func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }, err
}

type watchedConn struct {
	net.Conn
	onTraffic func()
}

func (c watchedConn) Read(p []byte) (int, error) {
	defer c.onTraffic()
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	defer c.onTraffic()
	return c.Conn.Write(p)
}
