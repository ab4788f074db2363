package chart

import (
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

	"github.com/runner/runner/internal/source"
)

const (
	fetchTimeout = 2 * time.Minute
	// maxDownload has room for the index of the largest public repositories.
	maxDownload = 128 << 20
)

// Access is how to get into a repository or registry.
type Access struct {
	Username, Password string
	// PassCredentials also gives the login to other hosts, which an index or a dependency names.
	PassCredentials bool
	// CA holds more authorities to trust, as PEM.
	CA                    string
	SkipVerify, PlainHTTP bool
}

func (a Access) transport() (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: a.SkipVerify}
	if a.CA != "" {
		var err error
		config.RootCAs, err = x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		if !config.RootCAs.AppendCertsFromPEM([]byte(a.CA)) {
			return nil, errors.New("chart_ca_cert holds no certificate in PEM form")
		}
	}
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config}, nil
}

// download sends the login only to the scheme, host and port of home.
func (a Access) download(ctx context.Context, address, home string) ([]byte, error) {
	transport, err := a.transport()
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("the address of the chart or its repository is not a valid URL")
	}
	logIn := func(request *http.Request, earlier []*http.Request) error {
		request.Header.Del("Authorization")
		if own, err := url.Parse(home); err == nil && a.Username != "" &&
			(a.PassCredentials || own.Scheme == request.URL.Scheme && own.Host == request.URL.Host) {
			request.SetBasicAuth(a.Username, a.Password)
		}
		if len(earlier) >= 10 {
			return errors.New("too many redirects")
		}
		return nil
	}
	_ = logIn(request, nil)
	// A server that calls an archive "gzip-encoded" would have it unpacked on the way.
	transport.DisableCompression = !strings.HasSuffix(request.URL.Path, "/index.yaml")
	response, err := (&http.Client{Transport: transport, Timeout: fetchTimeout, CheckRedirect: logIn}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the chart: %w", err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		return readAll(response.Body, source.Redacted(address))
	case http.StatusUnauthorized, http.StatusForbidden:
		return nil, fmt.Errorf("%s answered %s. Check repo_username and repo_password", source.Redacted(address), response.Status)
	}
	return nil, fmt.Errorf("%s answered %s", source.Redacted(address), response.Status)
}

func readAll(body io.Reader, name string) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, maxDownload+1))
	if err != nil {
		return nil, fmt.Errorf("cannot fetch %s: %w", name, err)
	}
	if len(data) > maxDownload {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, maxDownload>>20)
	}
	return data, nil
}
