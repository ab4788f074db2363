package modules

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

// processModule adds what command, shell and script share.
func processModule(m *Module, run func(context.Context, *Call, Command) (Output, error)) *Module {
	m.Args = append(m.Args,
		pathArg("chdir", "The folder to run in."),
		pathArg("creates", "Do nothing if this path or glob exists."),
		pathArg("removes", "Do nothing unless this path or glob exists."),
		text("stdin", "Standard input; without it, there is none."),
		flag("stdin_add_newline", true, "End stdin with a newline."),
		flag("strip_empty_ends", true, "Take trailing newlines off stdout and stderr."))
	m.Results = []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines", "cmd"}
	m.Probes = func(c *Call) (probes []Probe) {
		for _, guard := range []string{"creates", "removes"} {
			if c.Args.Has(guard) {
				probes = append(probes, guardProbe(c.Args, guard))
			}
		}
		return probes
	}
	m.Plan = func(ctx context.Context, c *Call) (plan Plan, err error) {
		if plan.Msg, err = guarded(ctx, c); plan.Msg != "" || err != nil {
			plan.setOutput(c.Args, Output{})
			return plan, err
		}
		plan.Changed, plan.Unpredictable = true, true
		plan.Act = func(ctx context.Context, result *Result) error {
			dir, err := c.Host.Expand(ctx, c.Args.String("chdir"))
			command := Command{Dir: dir, Stdin: []byte(c.Args.String("stdin"))}
			if c.Args.Has("stdin") && c.Args.Bool("stdin_add_newline") {
				command.Stdin = append(command.Stdin, '\n')
			}
			var out Output
			if err == nil {
				out, err = run(ctx, c, command)
			}
			if err != nil {
				out.Status = -1
				result.Changed = !errors.Is(err, transport.ErrBecome)
			}
			result.setOutput(c.Args, out)
			if out.Status > 0 {
				result.Failed = true
				result.Msg = fmt.Sprintf("the command exited with %d", out.Status)
			}
			return err
		}
		return plan, nil
	}
	return m
}

func guardProbe(a Args, guard string) Probe {
	name := a.String(guard)
	if a.Has("chdir") && !path.IsAbs(name) && !strings.HasPrefix(name, "~/") {
		name = child(a.String("chdir"), name)
	}
	return Probe{Kind: transport.GlobProbe, Subject: name}
}

// guarded says why creates or removes holds a task back, if one does.
func guarded(ctx context.Context, c *Call) (reason string, err error) {
	for _, guard := range []string{"creates", "removes"} {
		if !c.Args.Has(guard) {
			continue
		}
		probe := guardProbe(c.Args, guard)
		if probe.Subject, err = c.Host.Expand(ctx, probe.Subject); err != nil {
			return "", err
		}
		found, err := c.Host.Look(ctx, probe)
		switch there := found.Status == 0; {
		case err != nil:
			return "", err
		case there && guard == "creates":
			return "not run, since " + probe.Subject + " exists", nil
		case !there && guard == "removes":
			return "not run, since " + probe.Subject + " does not exist", nil
		}
	}
	return "", nil
}

func (r *Result) setOutput(a Args, out Output) {
	r.Set("rc", value.Int(out.Status))
	r.Set("cmd", cty.StringVal(a.String("cmd")))
	if a.Has("argv") {
		r.Set("cmd", a["argv"])
	}
	for key, data := range map[string][]byte{"stdout": out.Stdout, "stderr": out.Stderr} {
		text := string(data)
		if a.Bool("strip_empty_ends") {
			text = strings.TrimRight(text, "\r\n")
		}
		var lines []cty.Value
		for line := range strings.Lines(text) {
			lines = append(lines, cty.StringVal(strings.TrimRight(line, "\r\n")))
			if len(lines) == maxLines {
				break
			}
		}
		r.setText(key, text)
		r.Set(key+"_lines", cty.TupleVal(lines))
	}
}

// maxLines bounds stdout_lines, where each line costs far more memory than its text.
const maxLines = 200_000
