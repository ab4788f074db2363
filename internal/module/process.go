package module

import (
	"context"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// RunAll runs commands in order, and fails with what the first one that fails said.
func (c *Call) RunAll(ctx context.Context, commands ...Command) error {
	for _, command := range commands {
		out, err := c.Host.Run(ctx, command)
		if err != nil {
			return err
		}
		if out.Status != 0 {
			return fmt.Errorf("%s exited with %d: %s", command.Argv[0], out.Status, c.LastWords(out))
		}
	}
	return nil
}

// maxLines bounds stdout_lines and stderr_lines, where a line costs far more memory than its text.
const maxLines = 1_000_000

// SetOutput adds rc, stdout, stderr and their lines to a result. With strip, line ends are taken off the end of each text.
func (r *Result) SetOutput(out Output, strip bool) {
	r.Set("rc", value.Int(out.Status))
	r.setStream("stdout", string(out.Stdout), strip)
	r.setStream("stderr", string(out.Stderr), strip)
	r.Output = strings.TrimSpace(r.Values["stdout"].AsString() + "\n" + r.Values["stderr"].AsString())
}

func (r *Result) setStream(key, text string, strip bool) {
	if strip {
		text = strings.TrimRight(text, "\r\n")
	}
	r.SetText(key, text)
	if countLineEnds(text) > maxLines {
		delete(r.Values, key+"_lines")
		r.Warnings = append(r.Warnings, fmt.Sprintf("%s has over 1,000,000 lines, so the result has no %s_lines", key, key))
		return
	}
	r.Set(key+"_lines", value.Strings(python.SplitLines(text, false)))
}

func countLineEnds(text string) int {
	count := -strings.Count(text, "\r\n")
	for _, end := range "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029" {
		count += strings.Count(text, string(end))
	}
	return count
}

// SetExit is SetOutput for a command that has run, and fails the result unless it exited with 0.
func (r *Result) SetExit(out Output, strip bool) {
	r.SetOutput(out, strip)
	r.Failed = out.Status != 0
	if r.Failed {
		r.Msg = "non-zero return code"
	}
	r.SetText("msg", r.Msg)
}

// Argv is a command with nothing but its words.
func Argv(words ...string) Command { return Command{Argv: words} }

// Running makes a plan changed, with commands as its action, if there are any.
func (c *Call) Running(plan Plan, commands []Command) Plan {
	if len(commands) > 0 {
		plan.Changed = true
		plan.Act = func(ctx context.Context, _ *Result) error { return c.RunAll(ctx, commands...) }
	}
	return plan
}

// Only returns words if the condition holds, else none.
func Only(condition bool, words ...string) []string {
	if condition {
		return words
	}
	return nil
}
