package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

func rebootModule() *module.Module {
	return &module.Module{
		Name:                  "reboot",
		CallsArgumentsOptions: true,
		Summary:               "Reboots the host, and waits until it is back with a new boot id.",
		Args: []module.Arg{
			module.Duration("reboot_timeout", "How long it may take.").WithDefault("600s"),
			module.Duration("pre_reboot_delay", "How long to wait first."),
			module.Duration("post_reboot_delay", "How long to wait once it is back."),
			module.Text("reboot_command", "The shell command that reboots.").WithDefault("reboot"),
			module.Text("boot_time_command", "A shell command that prints something else after each boot.").
				WithDefault("cat /proc/sys/kernel/random/boot_id"),
			module.Text("test_command", "A shell command that must succeed before the host counts as back."),
			module.Duration("connect_timeout", "How long each try to reach it may take; by default the connection's own timeout."),
			module.Text("msg", "A message for the users who are logged in, sent with wall."),
			module.CommaList("search_paths", "Folders in which to look for reboot_command before those of PATH."),
		},
		ChangesFacts: true,
		Results:      []string{"rebooted", "elapsed"},
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			if c.Env.IsLocal() {
				return module.Plan{}, errors.New("refusing to reboot the control machine")
			}
			act := func(ctx context.Context, result *module.Result) error { return reboot(ctx, c, result) }
			return module.Plan{Result: module.Result{Changed: true}, Act: act}, nil
		},
	}
}

func rebootCommand(a module.Args) module.Command {
	script := a.String("reboot_command")
	if folders := a.Strings("search_paths"); len(folders) > 0 {
		script = "PATH=" + shlex.Quote(strings.Join(folders, ":")) + ":$PATH\n" + script
	}
	if a.Has("msg") {
		script = "printf '%s\\n' " + shlex.Quote(a.String("msg")) + " | wall 2>/dev/null\n" + script
	}
	return transport.Script("sh", script)
}

func reboot(ctx context.Context, c *module.Call, result *module.Result) error {
	if err := pause.For(ctx, c.Args.Duration("pre_reboot_delay")); err != nil {
		return err
	}
	bootID, start := module.Query("sh", "-c", c.Args.String("boot_time_command")), time.Now()
	before, err := c.ReadText(ctx, bootID)
	if err != nil || before == "" {
		return cmp.Or(err, errors.New("the host has no boot id, so its return could not be told"))
	}
	// The host may take the connection, or the command itself, down before it answers.
	out, err := c.Host.Run(ctx, rebootCommand(c.Args))
	if err != nil && !transport.IsUnreachable(err) {
		return err
	}
	if wasKilled := out.Status >= 128; err == nil && out.Status > 0 && !wasKilled {
		return fmt.Errorf("cannot reboot: %s", c.LastWords(out))
	}
	c.Env.Progress("waiting for the host to come back")
	back, err := pause.Until(ctx, c.Args.Duration("reboot_timeout"), time.Second, func(ctx context.Context) (bool, error) {
		return isBack(ctx, c, bootID, before), nil
	})
	result.Set("rebooted", value.Bool(back))
	if !back {
		return cmp.Or(err, fmt.Errorf("the host was not back within %s", c.Args.Duration("reboot_timeout")))
	}
	result.Set("elapsed", value.Int(int(time.Since(start).Seconds())))
	return pause.For(ctx, c.Args.Duration("post_reboot_delay"))
}

// isBack takes any failure for a host that is still down.
func isBack(ctx context.Context, c *module.Call, bootID module.Probe, before string) bool {
	c.Host.Reconnect()
	try, cancel := context.WithTimeout(ctx, cmp.Or(c.Args.Duration("connect_timeout"), c.Args.Duration("reboot_timeout")))
	defer cancel()
	now, err := c.ReadText(try, bootID)
	if err != nil || now == "" || now == before {
		return false
	}
	if !c.Args.Has("test_command") {
		return true
	}
	return c.RunAll(ctx, transport.Script("sh", c.Args.String("test_command"))) == nil
}
