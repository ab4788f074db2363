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
	"strings"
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
	timeout := cmp.Or(c.Args.Duration("timeout"), defaultTimeout)
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("the server was silent for %s", timeout)) })
	defer silence.Stop()
	transport, errTransport := newTransport(ctx, c, func() { silence.Reset(timeout) })
	request, errRequest := newRequest(ctx, c, r)
	if err := errors.Join(errTransport, errRequest); err != nil {
		return answer, err
	}
	jar, _ := cookiejar.New(nil)
	client := &http.Client{Transport: transport, Jar: jar, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		err := checkRedirect(c.Args, next, earlier)
		if err == nil {
			answer.Cookies = append(answer.Cookies, next.Response.Cookies()...)
		}
		return err
	}}
	response, err := client.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	answer = Response{
		Code: response.StatusCode, Status: response.Status, Header: response.Header, URL: response.Request.URL,
		Redirected: response.Request.Response != nil, Cookies: append(answer.Cookies, response.Cookies()...),
	}
	var body io.Reader = response.Body
	if response.Header.Get("Content-Encoding") == "gzip" && !isOff(c.Args, "decompress") {
		if body, err = gzip.NewReader(body); errors.Is(err, io.EOF) {
			return answer, nil
		} else if err != nil {
			return answer, err
		}
	}
	_, err = io.Copy(w, body)
	return answer, err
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
	if c.Args.String("url_username") != "" {
		request.SetBasicAuth(c.Args.String("url_username"), c.Args.String("url_password"))
	} else if c.Args.Bool("use_netrc") && request.URL.User == nil {
		if user, password := netrcLogin(ctx, c, request.URL.Hostname()); user != "" && password != "" {
			request.SetBasicAuth(user, password)
		}
	}
	if !r.Since.IsZero() {
		request.Header.Set("If-Modified-Since", r.Since.UTC().Format(http.TimeFormat))
	}
	for key, text := range c.Args.StringMap("headers") {
		request.Header.Set(key, text)
	}
	if credential := request.Header.Get("Authorization"); credential != "" {
		c.Env.Secrets().Add(credential[strings.IndexByte(credential, ' ')+1:])
	}
	if password, ok := request.URL.User.Password(); ok {
		c.Env.Secrets().Add(password)
	}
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
