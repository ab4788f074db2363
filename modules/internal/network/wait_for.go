package network

import (
	"cmp"
	"context"
	"errors"
	"net"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/python/pyre"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

func waitForModule() *module.Module {
	patterns := &module.Patterns{}
	return &module.Module{
		Name:    "wait_for",
		Summary: "Waits for a port or a file, as the host sees it. With neither, it waits out the timeout.",
		Args: []module.Arg{
			module.Number("port", "A TCP port."),
			module.Word("host", "Whose port.").WithDefault("127.0.0.1"),
			module.Path("path", "A file."),
			module.Choice("state", "started and present wait for it to be there, stopped and absent for it to be gone, "+
				"and drained for the port's connections to end.", "started", "present", "stopped", "absent", "drained"),
			patterns.Arg("search_regex", "What the file, or the port's greeting, must contain."),
			module.Flag("search_until_gone", true, "With absent or stopped, it is enough that search_regex is no longer found.").
				WithAnsibleDefault(value.Bool(false)),
			module.CommaList("exclude_hosts", "With drained, the addresses whose connections do not count."),
			module.CommaList("active_connection_states", "With drained, the TCP states that count; by default those that Ansible counts."),
			module.Duration("timeout", "How long to wait.").WithDefault("300s"),
			module.Duration("connect_timeout", "How long one connection may take.").WithDefault("5s"),
			module.Duration("delay", "How long to wait before the first look."),
			module.Duration("sleep", "The pause between looks.").WithDefault("500ms"),
			module.Text("msg", "What to say when time runs out."),
		},
		Results: []string{"elapsed", "state", "port", "path", "search_regex", "match_groups", "match_groupdict"},
		Check: func(c *module.Call) error {
			if c.Args.String("state") != "drained" {
				return c.Args.AtMostOne("port", "path")
			}
			_, err := newDrain(c.Args)
			return cmp.Or(err, c.Args.AtMostOne("port", "path"))
		},
		Plan: func(_ context.Context, c *module.Call) (module.Plan, error) {
			pattern, err := patterns.Compile(c.Args.String("search_regex"), pyre.Multiline)
			return module.Plan{Unpredictable: true, Act: (&waiter{Call: c, pattern: pattern}).wait}, err
		},
	}
}

type waiter struct {
	*module.Call
	pattern *pyre.Pattern
	match   *pyre.Match
}

func (w *waiter) wait(ctx context.Context, result *module.Result) error {
	a, start := w.Args, time.Now()
	defer func() { w.describe(ctx, result, time.Since(start)) }()
	if err := pause.For(ctx, a.Duration("delay")); err != nil {
		return err
	}
	if !a.Has("port") && !a.Has("path") {
		return pause.For(ctx, a.Duration("timeout"))
	}
	what, isThere := a.String("path"), w.fileIsThere
	if a.Has("port") {
		what, isThere = net.JoinHostPort(a.String("host"), a.String("port")), w.portIsThere
	}
	if a.String("state") == "drained" {
		isThere = w.hasConnections
	}
	w.Env.Progress("waiting for " + what)
	done, err := pause.Until(ctx, a.Duration("timeout"), a.Duration("sleep"), func(ctx context.Context) (bool, error) {
		there, err := isThere(ctx, what)
		if errors.Is(err, transport.ErrNotTried) {
			return false, nil
		}
		return err == nil && ctx.Err() == nil && there == w.wantsIt(), err
	})
	if !done && err == nil {
		result.Failed = true
		result.Msg = cmp.Or(a.String("msg"), "Timeout when waiting for "+awaited(a, what))
	}
	return err
}

// wantsIt says that the wait is for something to be there, and not for it to go.
func (w *waiter) wantsIt() bool {
	return w.Args.String("state") == "started" || w.Args.String("state") == "present"
}

func (w *waiter) searches() bool {
	return w.Args.Has("search_regex") && (w.wantsIt() || w.Args.Bool("search_until_gone"))
}

// awaited is Ansible's words for what did not happen.
func awaited(a module.Args, what string) string {
	switch state := a.String("state"); {
	case state == "drained":
		return what + " to drain"
	case (state == "stopped" || state == "absent") && a.Has("port"):
		return what + " to stop."
	case state == "stopped" || state == "absent":
		return what + " to be absent."
	case a.String("search_regex") != "":
		return "search string " + a.String("search_regex") + " in " + what
	case a.Has("path"):
		return "file " + what
	}
	return what
}

func (w *waiter) describe(ctx context.Context, result *module.Result, elapsed time.Duration) {
	result.Set("elapsed", value.Int(int(elapsed.Seconds())))
	for _, name := range []string{"state", "port", "path", "search_regex"} {
		result.Set(name, w.Args[name])
	}
	var groups []value.Value
	named := map[string]value.Value{}
	for n := 1; w.match != nil && n <= w.pattern.Groups(); n++ {
		var group value.Value
		if text, tookPart := w.match.Group(n); tookPart {
			group = value.String(text)
		}
		groups = append(groups, group)
		if w.pattern.GroupName(n) != "" {
			named[w.pattern.GroupName(n)] = group
		}
	}
	result.Set("match_groups", value.List(groups...))
	result.Set("match_groupdict", value.Object(named))
	if w.Args.Has("path") && !result.Failed {
		if at, err := fileplan.Locate(ctx, w.Call, w.Args.String("path"), false); err == nil && at.Exists {
			fileplan.ReportInfo(result, at.Info)
		}
	}
}

func (w *waiter) finds(text []byte) (_ bool, err error) {
	w.match, err = w.pattern.Search(string(text))
	return w.match != nil, err
}

func (w *waiter) fileIsThere(ctx context.Context, name string) (bool, error) {
	name, err := w.Host.Expand(ctx, name)
	if err != nil {
		return false, err
	}
	// A glob would tell whether a link leads anywhere, but the name may have wildcards of its own.
	exists := module.Query("test", "-e", name)
	probes := []module.Probe{exists, module.Stat(name)}
	if w.searches() {
		probes = append(probes, module.Read(name))
	}
	if err := w.Host.Prefetch(ctx, probes...); err != nil {
		return false, err
	}
	// Unlike test, this fails for a path that a folder's mode hides.
	if _, err := w.Host.Look(ctx, module.Stat(name)); err != nil {
		return false, err
	}
	found, err := w.Host.Look(ctx, exists)
	if err != nil || found.Status != 0 {
		return false, err
	}
	if !w.searches() {
		return true, nil
	}
	found, err = w.Host.Look(ctx, module.Read(name))
	if err != nil {
		return false, err
	}
	return w.finds(found.Output)
}

func (w *waiter) portIsThere(ctx context.Context, address string) (bool, error) {
	dialing, stop := context.WithTimeout(ctx, w.Args.Duration("connect_timeout"))
	defer stop()
	conn, err := w.Host.Dial(dialing, "tcp", address)
	if err != nil && wasTried(err) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if !w.searches() {
		return true, nil
	}
	if !w.wantsIt() {
		ctx = dialing // A greeting that does not come is waited for only if it is wanted.
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	return w.greetingMatches(conn)
}

// greetingMatches reads until the pattern is found, or the server has no more to say.
func (w *waiter) greetingMatches(conn net.Conn) (bool, error) {
	const maxGreeting = 1 << 20
	var greeting []byte
	buffer := make([]byte, 4096)
	for ended := false; ; {
		found, err := w.finds(greeting)
		if found || err != nil || ended {
			return found, err
		}
		n, err := conn.Read(buffer)
		greeting = append(greeting, buffer[:n]...)
		ended = err != nil || len(greeting) > maxGreeting
	}
}
