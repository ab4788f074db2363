package control

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func pauseModule() *module.Module {
	return &module.Module{
		Name:     "pause",
		RunsOnce: true,
		Summary:  "Waits for a time, or for a line from the terminal. It runs once for all hosts.",
		Args: []module.Arg{
			{Name: "seconds", Type: schema.Number(), Doc: "How long to wait. It is at least a second."},
			{Name: "minutes", Type: schema.Number(), Doc: "The same in whole minutes."},
			module.Text("prompt", "What to ask. With no terminal, the answer is empty."),
			module.Flag("echo", true, "Show what is typed. If not, it is a secret."),
		},
		Results: []string{"delta", "echo", "rc", "start", "stderr", "stdout", "stop", "user_input"},
		Check:   func(c *module.Call) error { return c.Args.AtMostOne("minutes", "seconds") },
		Plan: func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
			if c.CheckRun && (c.Args.Has("seconds") || c.Args.Has("minutes")) {
				// A check has changed nothing that would be worth waiting for.
				return module.Plan{Result: paused(c, time.Now(), "")}, nil
			}
			plan.Act = func(ctx context.Context, result *module.Result) (err error) {
				*result, err = wait(ctx, c)
				return err
			}
			if c.CheckMode {
				plan.Result, err = wait(ctx, c)
				plan.Act = nil
			} else {
				plan.InCheckMode = func(context.Context) error { return nil }
			}
			return plan, err
		},
	}
}

func wait(ctx context.Context, c *module.Call) (module.Result, error) {
	start := time.Now()
	if c.Args.Has("seconds") || c.Args.Has("minutes") {
		length := time.Duration(max(1, c.Args.Int("seconds")+60*c.Args.Int("minutes"))) * time.Second
		c.Env.Progress(cmp.Or(c.Args.String("prompt"), "pausing for "+length.String()))
		err := pause.For(ctx, length)
		return paused(c, start, ""), err
	}
	question := cmp.Or(c.Args.String("prompt"), "Press enter to continue, Ctrl+C to interrupt") + ": "
	answer, asked, err := c.Env.(module.Language).Ask(question, !c.Args.Bool("echo"))
	result := paused(c, start, answer)
	if !asked {
		result.Warnings = []string{"Not waiting for response to prompt as stdin is not interactive"}
	}
	return result, err
}

func paused(c *module.Call, start time.Time, answer string) (result module.Result) {
	const layout = "2006-01-02 15:04:05.000000"
	took := time.Since(start)
	length, unit := took.Minutes(), "minutes"
	if c.Args.Has("seconds") {
		length, unit = took.Seconds(), "seconds"
	}
	rounded, _ := python.Str(value.Float(math.Round(length*100) / 100))
	input := value.String(answer)
	if !c.Args.Bool("echo") {
		input = c.Env.Secrets().Mark(input)
	}
	result.SetAll(map[string]value.Value{
		"start": value.String(start.Format(layout)), "stop": value.String(start.Add(took).Format(layout)), "delta": value.Int(int(took.Seconds())),
		"stdout": value.String(fmt.Sprintf("Paused for %s %s", rounded, unit)), "stderr": value.String(""), "rc": value.Int(0),
		"echo": c.Args["echo"], "user_input": input,
	})
	return result
}
