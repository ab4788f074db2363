// Package etcd asks an etcd cluster for its members and for snapshots, removes members, and owns the file of a backup.
// It speaks to the JSON gateway that every etcd since 3.4 serves beside gRPC, so neither a host nor this binary needs etcd's own client.
package etcd

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"
)

// etcd gives a request up after seven seconds. A member that waits for a quorum at its start accepts connections, and never answers.
const requestTimeout = 10 * time.Second

// Client reaches one cluster.
type Client struct {
	HTTP *http.Client
	// Endpoints are tried in order.
	Endpoints []string
}

// post returns the body of a good answer.
func (c *Client) post(ctx context.Context, url string, request any) (io.ReadCloser, error) {
	body, _ := json.Marshal(request)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	answer, err := c.HTTP.Do(req)
	if err != nil {
		return nil, fmt.Errorf("etcd at %s does not answer: %w", req.URL.Host, errors.Unwrap(err))
	}
	if answer.StatusCode == http.StatusOK {
		return answer.Body, nil
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(io.LimitReader(answer.Body, 1000))
	var refusal struct{ Message string }
	_ = json.Unmarshal(text, &refusal)
	return nil, fmt.Errorf("etcd at %s says: %s", req.URL.Host, cmp.Or(refusal.Message, strings.TrimSpace(string(text)), answer.Status))
}

func (c *Client) ask(ctx context.Context, url string, request, answer any) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, err := c.post(ctx, url, request)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(body).Decode(answer)
}

// withConnectLimit ends the context unless a request gets its connection in time. A server that is only slow to answer is waited for.
func withConnectLimit(ctx context.Context, limit time.Duration) (limited context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(limit, func() { cancel(fmt.Errorf("no connection within %s", limit)) })
	trace := &httptrace.ClientTrace{
		TLSHandshakeStart: func() { timer.Stop() },
		GotConn:           func(httptrace.GotConnInfo) { timer.Stop() },
	}
	return httptrace.WithClientTrace(ctx, trace), func() {
		timer.Stop()
		cancel(nil)
	}
}

// onAny stops at the first endpoint for which try succeeds.
func (c *Client) onAny(try func(endpoint string) error) error {
	errs := make([]error, len(c.Endpoints))
	for i, endpoint := range c.Endpoints {
		errs[i] = try(endpoint)
		if errs[i] == nil {
			return nil
		}
	}
	return cmp.Or(errors.Join(errs...), errors.New("no address of etcd is known"))
}

type status struct {
	Version string
	Leader  uint64 `json:",string"`
	Errors  []string
	Header  struct {
		Revision int64 `json:",string"`
	}
}

// check fails unless the member is part of a quorum and has no alarm.
func (c *Client) check(ctx context.Context, endpoint string) (s status, err error) {
	if err := c.ask(ctx, endpoint+"/v3/maintenance/status", struct{}{}, &s); err != nil {
		return s, err
	}
	if len(s.Errors) > 0 {
		return s, fmt.Errorf("etcd at %s says: %s", strings.TrimPrefix(endpoint, "https://"), strings.Join(s.Errors, "; "))
	}
	// A read is answered only once most members have confirmed the leader.
	return s, c.ask(ctx, endpoint+"/v3/kv/range", map[string][]byte{"key": []byte("health")}, &struct{}{})
}
