package modules

import (
	"context"

	"github.com/runner/runner/internal/transport"
)

func (builtin) Shell() *Module {
	return processModule(&Module{
		Name:    "shell",
		Summary: "Runs a shell script. Pass values that you do not control through quote(), or in environment.",
		Args:    []Arg{text("cmd", "The script.").required(), pathArg("executable", "The shell.").or("sh")},
	}, func(ctx context.Context, c *Call, command Command) (Output, error) {
		script := transport.Script(c.Args.String("executable"), c.Args.String("cmd"))
		command.Argv, command.Env = script.Argv, script.Env
		return c.Host.Run(ctx, command)
	})
}
