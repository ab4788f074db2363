package commands

import (
	"context"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func waitForConnectionModule() *module.Module {
	return &module.Module{
		Name:                  "wait_for_connection",
		CallsArgumentsOptions: true,
		Summary:               "Waits until a new connection to the host can be made, and its shell answers.",
		Args: []module.Arg{
			module.Duration("timeout", "How long to wait.").WithDefault("600s"),
			module.Duration("connect_timeout", "How long one try may take at least; each that runs out gives the next twice as long.").
				WithDefault("5s"),
			module.Duration("delay", "How long to wait before the first try."),
			module.Duration("sleep", "The pause between tries.").WithDefault("1s"),
		},
		Results: []string{"elapsed"},
		NoAsync: true,
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			wait := func(ctx context.Context, result *module.Result) error { return waitForConnection(ctx, c, result) }
			return module.Plan{Unpredictable: true, Act: wait}, nil
		},
	}
}

func waitForConnection(ctx context.Context, c *module.Call, result *module.Result) error {
	start := time.Now()
	defer func() { result.Set("elapsed", value.Int(int(time.Since(start).Seconds()))) }()
	if err := pause.For(ctx, c.Args.Duration("delay")); err != nil {
		return err
	}
	c.Env.Progress("waiting for a connection")
	last, limit := context.DeadlineExceeded, max(c.Args.Duration("connect_timeout"), time.Second)
	up, err := pause.Until(ctx, c.Args.Duration("timeout"), c.Args.Duration("sleep"), func(ctx context.Context) (bool, error) {
		// Ansible limits only the TCP dial so. A slow login must not be cut short for ever.
		try, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		c.Host.Reconnect()
		err := c.Host.Prefetch(try)
		if try.Err() != nil {
			limit *= 2
		} else if err != nil {
			last = err
		}
		return err == nil, nil
	})
	if !up && err == nil { // The task fails, and may be rescued; the host is not lost.
		result.Failed, result.Msg = true, "timed out waiting for ping module test: "+last.Error()
	}
	return err
}
