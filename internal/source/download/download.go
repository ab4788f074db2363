// Package download fetches files from the web to the control machine. No password of a URL is in its errors.
package download

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/runner/runner/internal/source"
)

const (
	// Timeout bounds one download.
	Timeout = 2 * time.Minute
	// MaxRedirects is how many redirects are followed.
	MaxRedirects = 10
)

// ErrNoCertificate says that Trust.CA cannot be used.
var ErrNoCertificate = errors.New("it holds no certificate in PEM form")

// Trust says which servers to believe. The zero value believes this machine's authorities.
type Trust struct {
	// CA holds more authorities, as PEM.
	CA         string
	SkipVerify bool
}

// Transport returns a new transport, which obeys this machine's proxy variables.
func (t Trust) Transport() (*http.Transport, error) {
	config := &tls.Config{InsecureSkipVerify: t.SkipVerify}
	if t.CA != "" {
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		if !roots.AppendCertsFromPEM([]byte(t.CA)) {
			return nil, ErrNoCertificate
		}
		config.RootCAs = roots
	}
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, ForceAttemptHTTP2: true}, nil
}

// Request is one file to fetch.
type Request struct {
	URL string
	Trust
	// Limit is the most bytes that the file may have.
	Limit int
	// Login, if set, is asked for the first URL and for each redirect. An empty user sends none.
	Login func(*url.URL) (user, password string)
	// Exact asks for the bytes as they are stored. Some servers call an archive "gzip-encoded", which would unpack it on the way.
	Exact bool
}

// StatusError is any answer but 200.
type StatusError struct {
	// URL has no password in it.
	URL, Status string
	Code        int
}

func (e *StatusError) Error() string { return e.URL + " answered " + e.Status }

// Get returns the whole file.
func Get(ctx context.Context, r Request) ([]byte, error) {
	transport, err := r.Transport()
	if err != nil {
		return nil, err
	}
	defer transport.CloseIdleConnections()
	transport.DisableCompression = r.Exact
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.URL, nil)
	if err != nil {
		return nil, errors.New("cannot download from an address that is not a valid URL") // the cause would quote its password
	}
	r.logIn(request)
	response, err := (&http.Client{Transport: transport, Timeout: Timeout, CheckRedirect: r.redirect}).Do(request)
	if err != nil {
		return nil, fmt.Errorf("cannot download: %w", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, &StatusError{source.Redacted(r.URL), response.Status, response.StatusCode}
	}
	return ReadAll(response.Body, source.Redacted(r.URL), r.Limit)
}

func (r Request) logIn(request *http.Request) {
	request.Header.Del("Authorization")
	if r.Login == nil {
		return
	}
	if user, password := r.Login(request.URL); user != "" {
		request.SetBasicAuth(user, password)
	}
}

func (r Request) redirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > MaxRedirects {
		return fmt.Errorf("more than %d redirects", MaxRedirects)
	}
	next.Header.Del("Referer") // the last URL's query may hold a token
	r.logIn(next)
	return nil
}

// ReadAll reads a body of at most limit bytes. name is for its errors.
func ReadAll(body io.Reader, name string, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(body, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("cannot download %s: %w", name, err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", name, limit>>20)
	}
	return data, nil
}
