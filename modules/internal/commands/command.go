package commands

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"syscall"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

func commandModule() *module.Module {
	m := &module.Module{
		Name:    "command",
		Summary: "Runs a program. No shell reads the arguments, so $HOME, * and | are plain text.",
		Args: []module.Arg{
			module.TextList("argv", "The program and its arguments."),
			module.Text("cmd", "The same as one string, split at spaces outside quotes."),
			module.Flag("expand_argument_vars", false, "Fill in $NAME from the host's environment, and a leading ~.").
				WithAnsibleDefault(value.Bool(true)),
			module.Ignored("executable", "no shell runs. Use the module shell."),
			stripEmptyEnds(),
		},
		OneOf:    []string{"argv", "cmd"},
		FreeForm: "cmd",
		Check: func(c *module.Call) error {
			argv, err := commandWords(c.Args)
			if err == nil && len(argv) == 0 {
				return errors.New("the command is empty")
			}
			return err
		},
	}
	process{run: runProgram, describe: describeProgram, heldBack: didNotRun}.declare(m)
	plan := m.Plan
	m.Plan = func(ctx context.Context, c *module.Call) (module.Plan, error) {
		hideSecretWords(c)
		return plan(ctx, c)
	}
	return m
}

// hideSecretWords registers the pieces into which splitting cmd cuts a secret, since a result or a message may show them.
func hideSecretWords(c *module.Call) {
	if given := c.Args["cmd"]; given.HasSecret() {
		words, _ := commandWords(c.Args) // Check has refused what cannot be split.
		c.Env.Secrets().Derive(value.Strings(words), given)
	}
}

func runProgram(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
	argv, err := commandWords(c.Args)
	if err == nil && c.Args.Bool("expand_argument_vars") {
		err = expand(ctx, c, argv)
	}
	if err != nil {
		return module.Output{}, err
	}
	command.Argv = argv
	out, err := c.Host.Run(ctx, command)
	if err != nil {
		return out, err
	}
	return out, startFailure(argv[0], out)
}

func describeProgram(a module.Args, result *module.Result) {
	words, _ := commandWords(a) // Check has refused what cannot be split.
	result.Set("cmd", value.Strings(words))
	if a.String("executable") != "" {
		result.Warnings = append(result.Warnings, "executable is no longer supported with the module command, and is not used")
	}
}

func commandWords(a module.Args) ([]string, error) {
	if a.Has("argv") {
		return a.Strings("argv"), nil
	}
	return shlex.Split(a.String("cmd"))
}

// expand asks for the environment only if a word needs it.
func expand(ctx context.Context, c *module.Call, words []string) (err error) {
	var variables module.Environment
	if strings.Contains(strings.Join(words, ""), "$") {
		variables, err = c.Environment(ctx)
		if err != nil {
			return err
		}
	}
	for i, word := range words {
		word = variables.Expand(word)
		if strings.HasPrefix(word, "~") {
			word, err = c.Host.Expand(ctx, word)
		}
		if err != nil {
			return err
		}
		words[i] = word
	}
	return nil
}

// notStarted is a program that could not be started. As in Ansible, rc is then the system's number for the error.
type notStarted struct {
	program string
	errno   syscall.Errno
}

func (n notStarted) Error() string {
	reason := map[syscall.Errno]string{syscall.ENOENT: "No such file or directory", syscall.EACCES: "Permission denied"}[n.errno]
	return fmt.Sprintf("Error executing command: [Errno %d] %s: '%s'", int(n.errno), reason, n.program)
}

// execFailure is what dash, bash and BusyBox say when exec fails.
var execFailure = regexp.MustCompile(`^sh: (?:(?:line )?\d+: |exec: )*(.+?): (?:not found|No such file or directory|Permission denied)\n`)

func startFailure(program string, out module.Output) error {
	errno, isShells := map[int]syscall.Errno{126: syscall.EACCES, 127: syscall.ENOENT}[out.Status]
	if said := execFailure.FindSubmatch(out.Stderr); isShells && said != nil && path.Base(string(said[1])) == path.Base(program) {
		return notStarted{program, errno}
	}
	return nil
}
