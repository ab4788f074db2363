package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/runner/runner/internal/funcs"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/pause"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

func waitForModule() *module.Module {
	return &module.Module{
		Name:    "wait_for",
		Summary: "Waits for a port or a file, as the host sees it. With neither, it waits out the timeout.",
		Args: []module.Arg{
			module.Number("port", "A TCP port."),
			module.Word("host", "Whose port.").WithDefault("127.0.0.1"),
			module.Path("path", "A file."),
			module.Choice("state", "started and present wait for it to be there; the others for it to be gone.",
				"started", "present", "stopped", "absent"),
			module.Pattern("search_regex", "What the file, or the port's greeting, must contain."),
			module.Duration("timeout", "How long to wait.").WithDefault("300s"),
			module.Duration("delay", "How long to wait before the first look."),
			module.Duration("sleep", "The pause between looks.").WithDefault("500ms"),
			module.Text("msg", "What to say when time runs out."),
		},
		Results: []string{"elapsed"},
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			return module.Plan{Unpredictable: true, Act: func(ctx context.Context, result *module.Result) error { return waitFor(ctx, c, result) }}, nil
		},
	}
}

func waitFor(ctx context.Context, c *module.Call, result *module.Result) error {
	a, start := c.Args, time.Now()
	defer func() { result.Set("elapsed", value.Int(int(time.Since(start).Seconds()))) }()
	if !a.Has("port") && !a.Has("path") {
		return pause.For(ctx, a.Duration("timeout"))
	}
	what, isThere := a.String("path"), fileIsThere
	if a.Has("port") {
		what = net.JoinHostPort(a.String("host"), a.String("port"))
		isThere = portIsThere
	}
	c.Env.Progress("waiting for " + what)
	if err := pause.For(ctx, a.Duration("delay")); err != nil {
		return err
	}
	done, err := pause.Until(ctx, a.Duration("timeout"), a.Duration("sleep"), func(ctx context.Context) (bool, error) {
		there, err := isThere(ctx, c, what)
		return err == nil && ctx.Err() == nil && there == (a.String("state") == "started" || a.String("state") == "present"), err
	})
	if !done && err == nil {
		result.Failed = true
		result.Msg = cmp.Or(a.String("msg"),
			fmt.Sprintf("timed out after %s waiting for %s to be %s", a.Duration("timeout"), what, a.String("state")))
	}
	return err
}

func searchFinds(a module.Args, text []byte) bool {
	re, _ := funcs.Pattern("(?m)" + a.String("search_regex"))
	return re.Match(text)
}

func fileIsThere(ctx context.Context, c *module.Call, name string) (bool, error) {
	name, err := c.Host.Expand(ctx, name)
	probe := module.Stat(name)
	if c.Args.Has("search_regex") {
		probe = module.Read(name)
	}
	if err = cmp.Or(err, c.Host.Prefetch(ctx, probe)); err != nil {
		return false, err
	}
	found, err := c.Host.Look(ctx, probe)
	return found.Info.Exists || len(found.Output) > 0 && searchFinds(c.Args, found.Output), err
}

func portIsThere(ctx context.Context, c *module.Call, address string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := c.Host.Dial(ctx, "tcp", address)
	if transport.IsUnreachable(err) || errors.Is(err, transport.ErrNoForwarding) {
		return false, err
	} else if err != nil {
		return false, nil
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	var greeting []byte
	for buffer := make([]byte, 4096); !searchFinds(c.Args, greeting); {
		if err != nil || len(greeting) > 1<<20 {
			return false, nil
		}
		var n int
		n, err = conn.Read(buffer)
		greeting = append(greeting, buffer[:n]...)
	}
	return true, nil
}
