package commands

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
)

type runFunc func(context.Context, *module.Call, module.Command) (module.Output, error)

// processModule adds what command, shell and script share.
func processModule(m *module.Module, run runFunc) *module.Module {
	isScript := m.Name == "script"
	m.Args = append(m.Args,
		module.Path("chdir", "The folder to run in.").OrEmpty(),
		module.Path("creates", "Do nothing if this path or glob exists.").OrEmpty(),
		module.Path("removes", "Do nothing unless this path or glob exists.").OrEmpty(),
		module.Text("stdin", "Standard input; without it, there is none."),
		module.Flag("stdin_add_newline", true, "End stdin with a newline."),
		module.Flag("strip_empty_ends", true, "Take trailing newlines off stdout and stderr.").WithAnsibleDefault(value.Bool(!isScript)))
	m.Results = processResults()
	m.Probes = fileplan.GuardProbes
	m.Plan = func(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
		if plan.Msg, err = fileplan.Guarded(ctx, c); plan.Msg != "" || err != nil {
			setOutput(&plan.Result, c.Args, module.Output{Stdout: []byte(plan.Msg)})
			plan.Output = ""
			if c.Ansible && err == nil {
				describeGuarded(c, &plan.Result, isScript)
			}
			return plan, err
		}
		plan = planProcess(c, run)
		if c.Ansible && c.Checking {
			setOutput(&plan.Result, c.Args, module.Output{})
			plan.Msg, plan.Unpredictable = "Command would have run if not in check mode", !c.Args.Has("creates") && !c.Args.Has("removes")
		}
		return plan, nil
	}
	return m
}

func processResults() []string {
	return []string{"rc", "stdout", "stderr", "stdout_lines", "stderr_lines", "cmd", "start", "end", "delta"}
}

// describeGuarded gives Ansible's result for a task that creates or removes holds back.
func describeGuarded(c *module.Call, result *module.Result, isScript bool) {
	guard, state := "removes", "does not exist"
	if strings.HasSuffix(result.Msg, " exists") {
		guard, state = "creates", "exists"
	}
	if isScript {
		*result = module.Result{Declined: true, Msg: fmt.Sprintf("%s %s, matching %s option", c.Args.String(guard), state, guard)}
		return
	}
	result.Msg = fmt.Sprintf("%s not run command since '%s' %s", map[bool]string{false: "Did", true: "Would"}[c.Checking],
		c.Args.String(guard), state)
	result.SetAll(map[string]value.Value{"start": value.Null(), "end": value.Null(), "delta": value.Null()})
}

func planProcess(c *module.Call, run runFunc) (plan module.Plan) {
	plan.Changed, plan.Unpredictable = true, true
	plan.Act = func(ctx context.Context, result *module.Result) error {
		dir, err := workingFolder(ctx, c)
		command := module.Command{Dir: dir, Stdin: []byte(c.Args.String("stdin"))}
		if len(command.Stdin) > 0 && c.Args.Bool("stdin_add_newline") {
			command.Stdin = append(command.Stdin, '\n')
		}
		var out module.Output
		defer setTimes(result, time.Now())
		if err == nil {
			out, err = run(ctx, c, command)
		}
		if failure := (notStarted{}); errors.As(err, &failure) {
			out.Status, result.Changed = int(failure.errno), false
		} else if err != nil {
			out.Status, result.Changed = -1, !errors.Is(err, transport.ErrBecome) && !errors.Is(err, fs.ErrNotExist)
		}
		setOutput(result, c.Args, out)
		if words, errWords := commandWords(c.Args); c.Ansible && errWords == nil && c.Args.Has("expand_argument_vars") {
			result.Set("cmd", value.Strings(words))
		}
		if err == nil && out.Status > 0 {
			result.Failed, result.Msg = true, c.Wording(fmt.Sprintf("the command exited with %d", out.Status), "non-zero return code")
		} else if err == nil && c.Ansible {
			result.SetText("msg", "")
		}
		if c.Args.Has("expand_argument_vars") && c.Args.String("executable") != "" {
			result.Warnings = []string{"executable is no longer supported with the module command, and is not used"}
		}
		return err
	}
	return plan
}

// workingFolder has no link in it for Ansible, whose commands see it so in $PWD.
func workingFolder(ctx context.Context, c *module.Call) (string, error) {
	dir, err := c.Host.Expand(ctx, c.Args.String("chdir"))
	if err != nil || dir == "" || !c.Ansible {
		return dir, err
	}
	resolved, err := c.ReadText(ctx, module.RealPath(dir))
	if err == nil && resolved == "" {
		err = module.Missingf("Unable to change directory before execution: %s does not exist", dir)
	}
	return resolved, err
}
