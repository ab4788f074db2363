package modules

import (
	"cmp"
	"context"
	"errors"

	"github.com/kballard/go-shellquote"
)

func (builtin) Command() *Module {
	words := func(a Args) ([]string, error) {
		if a.Has("argv") {
			return a.Strings("argv"), nil
		}
		return shellquote.Split(a.String("cmd"))
	}
	return processModule(&Module{
		Name:    "command",
		Summary: "Runs a program. No shell reads the arguments, so $HOME, * and | are plain text.",
		Args:    []Arg{list("argv", "The program and its arguments."), text("cmd", "The same as one string, split as a shell would.")},
		OneOf:   []string{"argv", "cmd"},
		Check: func(c *Call) error {
			if argv, err := words(c.Args); err != nil || len(argv) == 0 {
				return cmp.Or(err, errors.New("the command is empty"))
			}
			return nil
		},
	}, func(ctx context.Context, c *Call, command Command) (Output, error) {
		command.Argv, _ = words(c.Args)
		return c.Host.Run(ctx, command)
	})
}
