package commands

import (
	"cmp"
	"context"
	"errors"

	"github.com/kballard/go-shellquote"

	"github.com/runner/runner/internal/module"
)

func commandModule() *module.Module {
	words := func(a module.Args) ([]string, error) {
		if a.Has("argv") {
			return a.Strings("argv"), nil
		}
		return shellquote.Split(a.String("cmd"))
	}
	return processModule(&module.Module{
		Name:    "command",
		Summary: "Runs a program. No shell reads the arguments, so $HOME, * and | are plain text.",
		Args:    []module.Arg{module.TextList("argv", "The program and its arguments."), module.Text("cmd", "The same as one string, split as a shell would.")},
		OneOf:   []string{"argv", "cmd"},
		Check: func(c *module.Call) error {
			if argv, err := words(c.Args); err != nil || len(argv) == 0 {
				return cmp.Or(err, errors.New("the command is empty"))
			}
			return nil
		},
	}, func(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
		command.Argv, _ = words(c.Args)
		return c.Host.Run(ctx, command)
	})
}
