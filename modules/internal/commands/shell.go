package commands

import (
	"context"
	"path"
	"slices"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

func shellModule() *module.Module {
	return processModule(&module.Module{
		Name:        "shell",
		ShowsOutput: true,
		FreeForm:    "cmd",
		Summary:     "Runs a shell script. Pass values that you do not control through quote(), or in environment.",
		Args:        shellArgs(),
	}, runInShell)
}

func runInShell(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
	shell, text := c.Args.String("executable"), c.Args.String("cmd")
	script := transport.Script(shell, text)
	if c.Ansible && !slices.Contains([]string{"sh", "ash", "bash", "dash", "ksh", "mksh", "zsh"}, path.Base(shell)) {
		script = module.Argv(shell, "-c", text) // Such as python or expect, which have no eval of that kind.
	}
	command.Argv, command.Env = script.Argv, script.Env
	return c.Host.Run(ctx, command)
}

func shellArgs() []module.Arg {
	return []module.Arg{
		module.Text("cmd", "The script.").AsRequired(),
		module.Path("executable", "The shell.").WithDefault("sh").WithAnsibleDefault(value.String("/bin/sh")).OrEmpty(),
	}
}
