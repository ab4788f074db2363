// Package pause holds the waits that an interrupt or a timeout cuts short.
package pause

import (
	"context"
	"time"

	"github.com/runner/runner/internal/concurrent/waits"
)

// For waits for a while. The error is the reason why ctx ended first.
func For(ctx context.Context, duration time.Duration) error {
	defer waits.Note(ctx, waits.Pause, time.Now())
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Until calls try, with an interval between calls, until it succeeds or time runs out, and reports which.
func Until(ctx context.Context, timeout, interval time.Duration, try func(context.Context) (bool, error)) (bool, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		if done, err := try(limited); done || err != nil && limited.Err() == nil {
			return done, err
		}
		if For(limited, interval) != nil {
			return false, context.Cause(ctx)
		}
	}
}
