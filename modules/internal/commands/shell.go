package commands

import (
	"cmp"
	"context"
	"path"
	"slices"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
)

func shellModule() *module.Module {
	m := &module.Module{
		Name:     "shell",
		FreeForm: "cmd",
		Summary:  "Runs a shell script. Pass values that you do not control through quote(), or in environment.",
		Args: []module.Arg{
			module.Text("cmd", "The script.").AsRequired(),
			module.Path("executable", "The shell; by default, ansible_shell_executable or /bin/sh.").OrEmpty(),
			stripEmptyEnds(),
		},
	}
	return process{run: runShell, describe: describeText, heldBack: didNotRun}.declare(m)
}

func runShell(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
	shell, err := hostShell(c)
	if err != nil {
		return module.Output{}, err
	}
	return runText(ctx, c, command, cmp.Or(c.Args.String("executable"), shell))
}

// hostShell is the shell for a task that names none.
func hostShell(c *module.Call) (string, error) {
	shell, err := c.Env.Variable("ansible_shell_executable")
	return cmp.Or(shell.AsString(), "/bin/sh"), err
}

// runText has a shell run the argument cmd.
func runText(ctx context.Context, c *module.Call, command module.Command, shell string) (module.Output, error) {
	text := c.Args.String("cmd")
	script := module.Argv(shell, "-c", text) // for such as python or expect, which have no eval of sh's kind
	if slices.Contains([]string{"sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"}, path.Base(shell)) {
		script = transport.Script(shell, text)
	}
	command.Argv, command.Env = script.Argv, script.Env
	return c.Host.Run(ctx, command)
}
