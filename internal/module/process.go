package module

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// RunAll runs commands in order, and fails with what the first one that fails said.
func (c *Call) RunAll(ctx context.Context, commands ...Command) error {
	for _, command := range commands {
		out, err := c.Host.Run(ctx, command)
		if err != nil {
			return err
		}
		if out.Status != 0 {
			// Secrets are hidden before the text is cut, which could leave half of one.
			said := c.Env.Secrets().Hide(cmp.Or(strings.TrimSpace(string(out.Stderr)), strings.TrimSpace(string(out.Stdout))))
			return fmt.Errorf("%s exited with %d: %s", command.Argv[0], out.Status, said[max(0, len(said)-2000):])
		}
	}
	return nil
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
