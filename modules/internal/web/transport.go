package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpproxy"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

// defaultAgent is Ansible's, which servers and proxies may have been told to let through.
const defaultAgent = "ansible-httpget"

// Args declares how a request is made.
func Args() []module.Arg {
	return append([]module.Arg{
		module.Text("url", "An http, https or file URL. The connection is made from the host, through SSH.").AsRequired().
			WithCheck(func(v value.Value) error {
				if u, err := url.Parse(v.AsString()); err != nil || !slices.Contains([]string{"http", "https", "file"}, u.Scheme) {
					const want = "it must be a URL that starts with http:// or https://, or a file:// URL"
					if strings.HasPrefix(v.AsString(), "ftp:") {
						return module.Lacking(want)
					}
					return errors.New(want)
				}
				return nil
			}),
		module.TextMap("headers", "Request headers."),
		module.CommaList("unredirected_headers", "Headers that are not sent on after a redirect."),
		module.Line("http_agent", "The User-Agent.").WithDefault(defaultAgent),
		module.Text("url_username", "The user for basic authentication.").WithAlias("user", "username"),
		module.Text("url_password", "Its password.").AsSecret().WithAlias("password"),
		module.Ignored("force_basic_auth", "the user and password always go with the first request."),
		module.Flag("validate_certs", true, "Check the server's certificate, against the control machine's authorities."),
		module.Path("ca_path", "A PEM file on the host with the authorities to trust instead.").OrEmpty(),
		module.Path("client_cert", "A PEM file on the host with a client certificate, and perhaps its key.").OrEmpty(),
		module.Path("client_key", "A PEM file on the host with that key.").OrEmpty(),
		module.Flag("use_proxy", true, "Obey http_proxy, https_proxy and no_proxy in the task's environment."),
		module.Flag("use_netrc", false, "With no other credentials, send those that the host's ~/.netrc has for the server.").
			WithAnsibleDefault(value.Bool(true)),
		module.Flag("decompress", true, "Unpack an answer whose Content-Encoding is gzip."),
		module.Duration("timeout", "How long the server may stay silent.").WithDefault(defaultTimeout.String()),
	}, module.Unsupported("Run curl in a command.", "ciphers", "use_gssapi")...)
}

// isOff is for a flag that is on in a module that does not declare it.
func isOff(a module.Args, name string) bool { return a.Has(name) && !a.Bool(name) }

// newTransport calls onTraffic whenever data moves.
func newTransport(ctx context.Context, c *module.Call, onTraffic func()) (*http.Transport, error) {
	config, err := tlsConfig(ctx, c)
	transport := &http.Transport{TLSClientConfig: config, DisableKeepAlives: true, DisableCompression: true}
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if c.Args.Has("unix_socket") {
			network, address = "unix", c.Args.String("unix_socket")
		}
		conn, err := c.Host.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, onTraffic}, nil
	}
	if env := c.Host.Environment(); !isOff(c.Args, "use_proxy") && !c.Args.Has("unix_socket") {
		if c.Ansible && err == nil { // Its modules also obey a proxy that the host sets for every login.
			env, err = c.Environment(ctx)
		}
		proxy := (&httpproxy.Config{
			HTTPProxy: cmp.Or(env["http_proxy"], env["HTTP_PROXY"]), HTTPSProxy: cmp.Or(env["https_proxy"], env["HTTPS_PROXY"]),
			NoProxy: cmp.Or(env["no_proxy"], env["NO_PROXY"]),
		}).ProxyFunc()
		transport.Proxy = func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }
	}
	return transport, err
}

func tlsConfig(ctx context.Context, c *module.Call) (*tls.Config, error) {
	pem := map[string][]byte{}
	for _, name := range []string{"ca_path", "client_cert", "client_key"} {
		if c.Args.Has(name) {
			at, errFind := fileplan.RegularFile(ctx, c, c.Args.String(name))
			text, errRead := c.ReadText(ctx, module.Read(at.Path))
			if pem[name] = []byte(text); errFind != nil || errRead != nil {
				return nil, cmp.Or(errFind, errRead)
			}
		}
	}
	config := &tls.Config{InsecureSkipVerify: isOff(c.Args, "validate_certs")} // Only when the task asks.
	if c.Args.Has("ca_path") {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem["ca_path"]) {
			return nil, fmt.Errorf("%s holds no certificate", c.Args.String("ca_path"))
		}
	}
	if c.Args.Has("client_cert") {
		pair, err := tls.X509KeyPair(pem["client_cert"], append(pem["client_key"], pem["client_cert"]...))
		if err != nil {
			return nil, fmt.Errorf("client_cert: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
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
