package commands

import (
	"context"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/transport"
)

func shellModule() *module.Module {
	return processModule(&module.Module{
		Name:     "shell",
		FreeForm: "cmd",
		Summary:  "Runs a shell script. Pass values that you do not control through quote(), or in environment.",
		Args:     []module.Arg{module.Text("cmd", "The script.").AsRequired(), module.Path("executable", "The shell.").WithDefault("sh")},
	}, func(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
		script := transport.Script(c.Args.String("executable"), c.Args.String("cmd"))
		command.Argv, command.Env = script.Argv, script.Env
		return c.Host.Run(ctx, command)
	})
}
