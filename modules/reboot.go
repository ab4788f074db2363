package modules

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/pause"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

func (builtin) Reboot() *Module {
	return &Module{
		Name:    "reboot",
		Summary: "Reboots the host, and waits until it is back with a new boot id.",
		Args: []Arg{
			duration("reboot_timeout", "How long it may take.").or("600s"),
			duration("post_reboot_delay", "How long to wait once it is back."),
			text("reboot_command", "The shell command that reboots.").or("reboot"),
		},
		Results: []string{"rebooted", "elapsed"},
		Plan: func(_ context.Context, c *Call) (Plan, error) {
			if c.builtinEnv().IsLocal() {
				return Plan{}, errors.New("refusing to reboot the control machine")
			}
			return Plan{
				Result: Result{Changed: true}, Act: func(ctx context.Context, result *Result) error { return reboot(ctx, c, result) },
			}, nil
		},
	}
}

func reboot(ctx context.Context, c *Call, result *Result) error {
	bootID := Query("cat", "/proc/sys/kernel/random/boot_id")
	start := time.Now()
	before, err := c.read(ctx, bootID)
	if err != nil || before == "" {
		return cmp.Or(err, errors.New("the host has no boot id, so its return could not be told"))
	}
	// The host may take the connection, or the command itself, down before it answers.
	out, err := c.Host.Run(ctx, transport.Script("sh", c.Args.String("reboot_command")))
	if err != nil && !transport.IsUnreachable(err) || err == nil && out.Status > 0 && out.Status < 128 {
		return cmp.Or(err, fmt.Errorf("cannot reboot: %s", bytes.TrimSpace(out.Stderr)))
	}
	c.Env.Progress("waiting for the host to come back")
	back, err := pause.Until(ctx, c.Args.duration("reboot_timeout"), time.Second, func(ctx context.Context) (bool, error) {
		c.Host.Reconnect()
		now, err := c.read(ctx, bootID)
		return err == nil && now != "" && now != before, nil
	})
	result.Set("rebooted", cty.BoolVal(back))
	if !back {
		return cmp.Or(err, fmt.Errorf("the host was not back within %s", c.Args.duration("reboot_timeout")))
	}
	result.Set("elapsed", value.Int(int(time.Since(start).Seconds())))
	return pause.For(ctx, c.Args.duration("post_reboot_delay"))
}
