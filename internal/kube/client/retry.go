package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube"
)

// Retry repeats a request, with back-off, while its failure may pass. Its error names what.
func Retry[T any](ctx context.Context, c *Client, what fmt.Stringer, request func(context.Context) (T, error)) (T, error) {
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
			err = &unreachableError{c.Name, err}
		}
		if ctx.Err() == nil && (!IsTransient(err) || time.Since(start) > patience) {
			return result, fmt.Errorf("%s: %w", what, err)
		}
		c.Progress(fmt.Sprintf("retrying %s: %v", what, err))
		if err := pause.For(ctx, delay); err != nil {
			return result, err
		}
	}
}

// InParallel works on all items at once, and reports every distinct failure.
func InParallel[T any](items []T, work func(int, T) error) error {
	var group errgroup.Group
	group.SetLimit(parallelism)
	errs := make([]error, len(items))
	for i, item := range items {
		group.Go(func() error {
			errs[i] = work(i, item)
			return nil
		})
	}
	_ = group.Wait()
	return JoinDistinct(errs)
}

// DryRun returns nil, and no error, when the server cannot say.
func (c *Client) DryRun(
	ctx context.Context, ref kube.Ref, request func(context.Context, []string) (*kube.Object, error),
) (*kube.Object, error) {
	return Retry(ctx, c, ref, func(ctx context.Context) (*kube.Object, error) {
		after, err := request(ctx, []string{metav1.DryRunAll})
		if cannotDryRun(err) {
			return nil, nil
		}
		return after, err
	})
}
