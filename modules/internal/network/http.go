package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func httpArgs() []module.Arg {
	return []module.Arg{
		module.Text("url", "An http or https URL. The connection is made from the host, through SSH.").AsRequired().WithCheck(func(v value.Value) error {
			if u, err := url.Parse(v.AsString()); err != nil || u.Scheme != "http" && u.Scheme != "https" {
				return errors.New("it must be a URL that starts with http:// or https://")
			}
			return nil
		}),
		module.TextMap("headers", "Request headers."),
		module.Text("url_username", "The user for basic authentication.").WithAlias("user", "username"),
		module.Text("url_password", "Its password.").AsSecret().WithAlias("password"),
		module.Flag("validate_certs", true, "Check the server's certificate, against the control machine's authorities."),
		module.Path("ca_path", "A PEM file on the host with the authorities to trust instead."),
		module.Duration("timeout", "How long the server may stay silent.").WithDefault("30s"),
	}
}

func httpTransport(ctx context.Context, c *module.Call) (*http.Transport, error) {
	env := c.Host.Environment()
	proxy := (&httpproxy.Config{
		HTTPProxy: cmp.Or(env["http_proxy"], env["HTTP_PROXY"]), HTTPSProxy: cmp.Or(env["https_proxy"], env["HTTPS_PROXY"]),
		NoProxy: cmp.Or(env["no_proxy"], env["NO_PROXY"]),
	}).ProxyFunc()
	config := &tls.Config{InsecureSkipVerify: !c.Args.Bool("validate_certs")} // Only when the task asks.
	if c.Args.Has("ca_path") {
		authorities, err := c.ReadText(ctx, module.Read(c.Args.String("ca_path")))
		config.RootCAs = x509.NewCertPool()
		if err != nil || !config.RootCAs.AppendCertsFromPEM([]byte(authorities)) {
			return nil, cmp.Or(err, module.Missingf("%s holds no certificate", c.Args.String("ca_path")))
		}
	}
	return &http.Transport{
		DialContext: c.Host.Dial, TLSClientConfig: config, DisableKeepAlives: true, DisableCompression: true,
		Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) },
	}, nil
}

// request makes one HTTP request and copies the answer's body to w.
func request(ctx context.Context, c *module.Call, method, address string, headers map[string]string, body string, w io.Writer) (*http.Response, error) {
	timeout := c.Args.Duration("timeout")
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("the server was silent for %s", timeout)) })
	defer silence.Stop()
	transport, errTransport := httpTransport(ctx, c)
	request, errRequest := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err := errors.Join(errTransport, errRequest); err != nil {
		return nil, err
	}
	for key, text := range headers {
		request.Header.Set(key, text)
		if strings.EqualFold(key, "Authorization") {
			c.Env.Secrets().Add(text[strings.IndexByte(text, ' ')+1:])
		}
	}
	if password, ok := request.URL.User.Password(); ok {
		c.Env.Secrets().Add(password)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	if c.Args.Has("url_username") {
		request.SetBasicAuth(c.Args.String("url_username"), c.Args.String("url_password"))
	}
	client := &http.Client{Transport: transport}
	if c.Args.String("follow_redirects") == "none" {
		client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	_, err = io.Copy(writerFunc(func(p []byte) (int, error) {
		silence.Reset(timeout)
		return w.Write(p)
	}), response.Body)
	return response, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
