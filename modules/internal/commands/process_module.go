package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/runner/runner/internal/fileplan"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/python"
	"github.com/runner/runner/internal/transport"
	"github.com/runner/runner/internal/value"
)

// processModule adds what command, shell and script share.
func processModule(m *module.Module, run func(context.Context, *module.Call, module.Command) (module.Output, error)) *module.Module {
	m.Args = append(m.Args,
		module.Path("chdir", "The folder to run in."),
		module.Path("creates", "Do nothing if this path or glob exists."),
		module.Path("removes", "Do nothing unless this path or glob exists."),
		module.Text("stdin", "Standard input; without it, there is none."),
		module.Flag("stdin_add_newline", true, "End stdin with a newline."),
		module.Flag("strip_empty_ends", true, "Take trailing newlines off stdout and stderr."))
	m.Results = []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines", "cmd", "start", "end", "delta"}
	m.Probes = fileplan.GuardProbes
	m.Plan = func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
		if plan.Msg, err = fileplan.Guarded(ctx, c); plan.Msg != "" || err != nil {
			setOutput(&plan.Result, c.Args, module.Output{Stdout: []byte(plan.Msg)})
			plan.Output = ""
			return plan, err
		}
		plan.Changed, plan.Unpredictable = true, true
		plan.Act = func(ctx context.Context, result *module.Result) error {
			dir, err := c.Host.Expand(ctx, c.Args.String("chdir"))
			command := module.Command{Dir: dir, Stdin: []byte(c.Args.String("stdin"))}
			if len(command.Stdin) > 0 && c.Args.Bool("stdin_add_newline") {
				command.Stdin = append(command.Stdin, '\n')
			}
			var out module.Output
			defer setTimes(result, time.Now())
			if err == nil {
				out, err = run(ctx, c, command)
			}
			if err != nil {
				out.Status = -1
				result.Changed = !errors.Is(err, transport.ErrBecome)
			}
			setOutput(result, c.Args, out)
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

func setOutput(r *module.Result, a module.Args, out module.Output) {
	r.Set("rc", value.Int(out.Status))
	r.Set("cmd", value.String(a.String("cmd")))
	if a.Has("argv") {
		r.Set("cmd", a["argv"])
	}
	for key, data := range map[string][]byte{"stdout": out.Stdout, "stderr": out.Stderr} {
		text := string(data)
		if a.Bool("strip_empty_ends") {
			text = strings.TrimRight(text, "\r\n")
		}
		r.SetText(key, text)
		r.Set(key+"_lines", value.Strings(python.SplitLines(firstLines(text), false)))
	}
	r.Output = strings.TrimSpace(r.Values["stdout"].AsString() + "\n" + r.Values["stderr"].AsString())
}

// firstLines bounds stdout_lines, where each line costs far more memory than its text.
func firstLines(text string) string {
	const maxLines = 200_000
	lines := 0
	for i := range len(text) {
		if c := text[i]; c >= '\n' && c < '\r' || c >= 0x1c && c <= 0x1e || c == '\r' && !strings.HasPrefix(text[i:], "\r\n") {
			if lines++; lines == maxLines {
				return text[:i+1]
			}
		}
	}
	return text
}

// setTimes goes by the control machine's clock.
func setTimes(r *module.Result, start time.Time) {
	const layout = time.DateTime + ".000000"
	end := time.Now()
	took := end.Sub(start)
	r.SetText("start", start.Format(layout))
	r.SetText("end", end.Format(layout))
	r.SetText("delta", fmt.Sprintf("%d:%02d:%09.6f", int(took.Hours()), int(took.Minutes())%60, (took%time.Minute).Seconds()))
}
