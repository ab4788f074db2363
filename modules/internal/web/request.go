// Package web makes HTTP requests as a host would, for the modules that download or call something.
package web

import (
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strconv"
	"time"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
)

const defaultTimeout = 30 * time.Second

// Request is what to send, besides what the task's Args say.
type Request struct {
	Method, URL string
	// ContentType is sent unless the task's headers have one.
	ContentType string
	Body        *io.SectionReader
	// Since, unless it is zero, asks for the body only if it has changed after that time.
	Since time.Time
}

// Download is a GET that must be answered with 200.
func Download(ctx context.Context, c *module.Call, address string, w io.Writer) (Response, error) {
	return DownloadSince(ctx, c, address, time.Time{}, w)
}

// DownloadSince also takes "not modified" for an answer, unless since is zero.
func DownloadSince(ctx context.Context, c *module.Call, address string, since time.Time, w io.Writer) (Response, error) {
	if u, err := url.Parse(address); err == nil && u.Scheme == "file" {
		at, err := fileplan.RegularFile(ctx, c, u.Path)
		if err != nil {
			return Response{}, err
		}
		header := http.Header{"Content-Length": {strconv.FormatInt(at.Size, 10)}}
		return Response{Code: http.StatusOK, URL: u, Header: header}, c.Host.Download(ctx, at.Path, w)
	}
	response, err := Do(ctx, c, Request{Method: http.MethodGet, URL: address, Since: since}, w)
	if err == nil && response.Code != http.StatusOK && (response.Code != http.StatusNotModified || since.IsZero()) {
		err = fmt.Errorf("%s answered %s", source.Redacted(address), response.Status)
	}
	return response, err
}

// Do makes one request, and copies the answer's body to w.
func Do(ctx context.Context, c *module.Call, r Request, w io.Writer) (answer Response, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	request, err := newRequest(ctx, c, r)
	if err != nil {
		return answer, err
	}
	transport, err := newTransport(ctx, c, cancel)
	if err != nil {
		return answer, err
	}
	defer transport.silence.Stop()
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		err := checkRedirect(c.Args, next, earlier)
		if err == nil {
			answer.Redirected = true
			answer.Cookies = append(answer.Cookies, next.Response.Cookies()...)
		}
		return err
	}}
	response, err := send(c, client, request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	answer.Code, answer.Status, answer.Header, answer.URL = response.StatusCode, response.Status, response.Header, response.Request.URL
	answer.Cookies = append(answer.Cookies, response.Cookies()...)
	return answer, copyBody(w, response, !isOff(c.Args, "decompress"))
}

func copyBody(w io.Writer, response *http.Response, decompress bool) error {
	if !decompress || response.Header.Get("Content-Encoding") != "gzip" {
		_, err := io.Copy(w, response.Body)
		return err
	}
	unpacked, err := gzip.NewReader(response.Body)
	if errors.Is(err, io.EOF) {
		return nil // It is empty, as the answer to HEAD is.
	}
	if err != nil {
		return err
	}
	_, err = io.Copy(w, unpacked)
	return err
}

func newRequest(ctx context.Context, c *module.Call, r Request) (*http.Request, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, r.URL, nil)
	if err != nil {
		return nil, err
	}
	if r.Body != nil && r.Body.Size() > 0 {
		request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(r.Body, 0, r.Body.Size())), nil }
		request.Body, _ = request.GetBody()
		request.ContentLength = r.Body.Size()
	}
	request.Header.Set("User-Agent", cmp.Or(c.Args.String("http_agent"), defaultAgent))
	if r.ContentType != "" {
		request.Header.Set("Content-Type", r.ContentType)
	}
	if c.Args.Bool("force") {
		request.Header.Set("Cache-Control", "no-cache")
	}
	offerLogin(c, request)
	if !r.Since.IsZero() {
		request.Header.Set("If-Modified-Since", r.Since.UTC().Format(http.TimeFormat))
	}
	for key, text := range c.Args.StringMap("headers") {
		request.Header.Set(key, text)
	}
	hideCredentials(c, request)
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	return request, nil
}

func checkRedirect(a module.Args, next *http.Request, earlier []*http.Request) error {
	const maxRedirects = 10
	method := earlier[len(earlier)-1].Method
	reads := method == http.MethodGet || method == http.MethodHead
	switch policy := a.String("follow_redirects"); {
	case policy == "none" || policy == "no" || policy == "false" || policy == "safe" && !reads,
		policy == "urllib2" && !reads && (method != http.MethodPost || next.Method != http.MethodGet):
		return http.ErrUseLastResponse
	case len(earlier) > maxRedirects:
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	for _, name := range a.Strings("unredirected_headers") {
		next.Header.Del(name)
	}
	// net/http would pass on the last URL, whose query may hold a token.
	if earlier[0].Header.Get("Referer") == "" {
		next.Header.Del("Referer")
	}
	return nil
}
