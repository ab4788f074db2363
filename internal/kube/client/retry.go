package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/runner/runner/internal/concurrent/pause"
)

// isWebhookDown also covers a webhook's old pod after a rollout, which answers for a moment after its token was revoked.
func isWebhookDown(err error) bool {
	return strings.Contains(err.Error(), "failed calling webhook") || strings.Contains(err.Error(), "conversion webhook") ||
		strings.Contains(err.Error(), "denied the request: Unauthorized\n")
}

// isMalformed reports a manifest that does not fit the schema, which comes back as a 500.
func isMalformed(err error) bool {
	return err != nil && (strings.Contains(err.Error(), "typed patch object") || strings.Contains(err.Error(), "cannot unmarshal"))
}

func isTransient(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		code := status.Status().Code
		return code == http.StatusTooManyRequests || apierrors.IsConflict(err) || isWebhookDown(err) || code >= 500 && !isMalformed(err)
	}
	var network *net.OpError
	return errors.As(err, &network) && network.Op != "remote error" || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.DeadlineExceeded) || utilnet.IsProbableEOF(err) || utilnet.IsHTTP2ConnectionLost(err) ||
		strings.Contains(err.Error(), "connect failed") || strings.Contains(err.Error(), "TLS handshake timeout") ||
		strings.Contains(err.Error(), "stream error")
}

// retry repeats a request, with back-off, while its failure may pass. Its error names what.
func retry[T any](ctx context.Context, c *Client, what fmt.Stringer, request func(context.Context) (T, error)) (T, error) {
	start := time.Now()
	for delay := 50 * time.Millisecond; ; delay = min(2*delay, 2*time.Second) {
		attempt, cancel := context.WithTimeout(ctx, requestTimeout)
		result, err := request(attempt)
		cancel()
		var status apierrors.APIStatus
		if err == nil || errors.As(err, &status) {
			c.answered.Store(true)
		}
		if err == nil {
			return result, nil
		}
		patience := outagePatience
		if isWebhookDown(err) {
			patience = c.Timeout
		} else if !c.answered.Load() {
			patience = firstContactPatience
			err = fmt.Errorf("cannot reach %s: %w", c.Name, err)
		}
		if ctx.Err() == nil && (!isTransient(err) || time.Since(start) > patience) {
			return result, fmt.Errorf("%s: %w", what, err)
		}
		c.Progress(fmt.Sprintf("retrying %s: %v", what, err))
		if err := pause.For(ctx, delay); err != nil {
			return result, err
		}
	}
}

// each works on all items at once, and reports every distinct failure.
func each[T any](items []T, work func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelism)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error { errs[i] = work(i, item); return nil })
	}
	_ = group.Wait()
	return joinDistinct(errs)
}

func joinDistinct(errs []error) error {
	seen := map[string]bool{}
	for i, err := range errs {
		if err != nil {
			_, cause, _ := strings.Cut(err.Error(), "cannot reach ")
			key := cmp.Or(cause[:min(len(cause), 20)], err.Error())
			if seen[key] {
				errs[i] = nil
			}
			seen[key] = true
		}
	}
	return errors.Join(errs...)
}
