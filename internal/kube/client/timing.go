package client

import (
	"context"
	"io"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
)

// timing divides the time of requests, for a run that keeps account of its waits. The server does not say how long it has worked,
// so the quickest exchange with it counts as the network's share of each: the opening of a connection, or else some request.
type timing struct{ quickest atomic.Int64 }

func (t *timing) roundTrip(next http.RoundTripper, request *http.Request) (*http.Response, error) {
	ctx, asked := request.Context(), time.Now()
	// The transport calls these from goroutines of its own.
	var dialled, connected atomic.Int64
	trace := &httptrace.ClientTrace{
		ConnectStart: func(_, _ string) { dialled.Store(int64(time.Since(asked))) },
		ConnectDone: func(_, _ string, err error) {
			if err == nil {
				t.noteExchange(time.Since(asked) - time.Duration(dialled.Load()))
			}
		},
		GotConn: func(httptrace.GotConnInfo) { connected.Store(int64(time.Since(asked))) },
	}
	response, err := next.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	if connected.Load() == 0 {
		waits.Note(ctx, waits.Login, asked)
		return response, err
	}
	sent := asked.Add(time.Duration(connected.Load()))
	network := time.Since(sent)
	if err == nil {
		network = t.noteExchange(network)
		response.Body = timedBody{response.Body, ctx}
	}
	waits.NoteBetween(ctx, waits.Login, asked, sent)
	waits.NoteBetween(ctx, waits.Network, sent, sent.Add(network))
	waits.Note(ctx, waits.Cluster, sent.Add(network))
	return response, err
}

// noteExchange returns the quickest so far.
func (t *timing) noteExchange(took time.Duration) time.Duration {
	for {
		quickest := time.Duration(t.quickest.Load())
		if quickest != 0 && quickest <= took {
			return quickest
		}
		if t.quickest.CompareAndSwap(int64(quickest), int64(took)) {
			return took
		}
	}
}

// timedBody counts the wait for the rest of an answer, which for a watch is the next event.
type timedBody struct {
	io.ReadCloser
	ctx context.Context
}

func (b timedBody) Read(p []byte) (int, error) {
	defer waits.Note(b.ctx, waits.Cluster, time.Now())
	return b.ReadCloser.Read(p)
}
