package commands

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/shlex"
)

func commandModule() *module.Module {
	return processModule(&module.Module{
		Name:    "command",
		Summary: "Runs a program. No shell reads the arguments, so $HOME, * and | are plain text.",
		Args: []module.Arg{
			module.TextList("argv", "The program and its arguments."),
			module.Text("cmd", "The same as one string, split at spaces outside quotes."),
			module.Flag("expand_argument_vars", false, "Fill in $NAME from the host's environment, and a leading ~."),
		},
		OneOf:    []string{"argv", "cmd"},
		FreeForm: "cmd",
		Check: func(c *module.Call) error {
			if argv, err := commandWords(c.Args); err != nil || len(argv) == 0 {
				return cmp.Or(err, errors.New("the command is empty"))
			}
			return nil
		},
	}, func(ctx context.Context, c *module.Call, command module.Command) (_ module.Output, err error) {
		command.Argv, err = commandWords(c.Args)
		if err == nil && c.Args.Bool("expand_argument_vars") {
			err = expand(ctx, c, command.Argv)
		}
		if err != nil {
			return module.Output{}, err
		}
		return c.Host.Run(ctx, command)
	})
}

func commandWords(a module.Args) ([]string, error) {
	if a.Has("argv") {
		return a.Strings("argv"), nil
	}
	return shlex.Split(a.String("cmd"))
}

var environmentVariable = regexp.MustCompile(`\$(\w+|\{\w+\})`)

// expand leaves a variable that is not set as it is written.
func expand(ctx context.Context, c *module.Call, words []string) error {
	out, err := c.Host.Run(ctx, module.Argv("env", "-0"))
	environment := map[string]string{}
	for entry := range strings.SplitSeq(string(out.Stdout), "\x00") {
		name, text, _ := strings.Cut(entry, "=")
		environment[name] = text
	}
	for i := 0; i < len(words) && err == nil; i++ {
		words[i] = environmentVariable.ReplaceAllStringFunc(words[i], func(written string) string {
			if text, isSet := environment[strings.Trim(written, "${}")]; isSet {
				return text
			}
			return written
		})
		if strings.HasPrefix(words[i], "~") {
			words[i], err = c.Host.Expand(ctx, words[i])
		}
	}
	return err
}
