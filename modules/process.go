package modules

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/runner/runner/internal/host"
)

// run runs commands in order, and fails with what the first one that fails said.
func (c *Call) run(ctx context.Context, commands ...Command) error {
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

func argv(words ...string) Command { return Command{Argv: words} }

// running makes a plan changed, with commands as its action, if there are any.
func (c *Call) running(plan Plan, commands []Command) Plan {
	if len(commands) > 0 {
		plan.Changed = true
		plan.Act = func(ctx context.Context, _ *Result) error { return c.run(ctx, commands...) }
	}
	return plan
}

func (c *Call) managers(ctx context.Context) (host.Managers, error) {
	found, err := c.read(ctx, host.ManagersProbe())
	return strings.Fields(found), err
}

func only(condition bool, words ...string) []string {
	if condition {
		return words
	}
	return nil
}
