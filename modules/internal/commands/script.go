package commands

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/kballard/go-shellquote"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

func scriptModule() *module.Module {
	find := func(c *module.Call) (file string, args []string, err error) {
		args = append([]string{c.Args.String("src")}, c.Args.Strings("args")...)
		if c.Args.Has("cmd") {
			if args, err = shellquote.Split(c.Args.String("cmd")); err != nil || len(args) == 0 {
				return "", nil, cmp.Or(err, errors.New("cmd is empty"))
			}
		}
		file, err = c.Env.FindFile(args[0])
		return file, args[1:], err
	}
	return processModule(&module.Module{
		Name:        "script",
		ShowsOutput: true,
		Summary:     "Sends a script from the control machine, runs it, and removes it.",
		Args: []module.Arg{
			module.Text("cmd", "The script, looked for in files/, and its arguments, split as a shell would."),
			module.Path("src", "The script alone."),
			module.TextList("args", "The arguments for src."),
			module.Text("executable", "The interpreter; by default, that of the #! line, or sh.").OrEmpty(),
			module.Flag("decrypt", true, "Decrypt a script that is encrypted with Ansible Vault."),
		},
		OneOf:    []string{"cmd", "src"},
		FreeForm: "cmd",
		NoAsync:  true,
		Check:    func(c *module.Call) error { _, _, err := find(c); return err },
	}, func(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
		file, args, err := find(c)
		if err != nil {
			return module.Output{}, err
		}
		read := c.Env.ReadFile
		if !c.Args.Bool("decrypt") {
			read = c.Env.Files().Bytes
		}
		data, err := read(file)
		if err != nil {
			return module.Output{}, err
		}
		if utf8.Valid(data) {
			data = source.Normalize(data)
		}
		// Naming the interpreter lets the script run where /tmp is mounted noexec.
		interpreter := []string{"sh"}
		if first, _, _ := strings.Cut(string(data), "\n"); strings.HasPrefix(first, "#!") {
			interpreter = strings.Fields(first[2:])
		}
		if c.Args.Has("executable") {
			interpreter = strings.Fields(c.Args.String("executable"))
		} else if bytes.HasPrefix(data, []byte("\x7fELF")) {
			interpreter = []string{"env"}
		}
		command.Argv = interpreter
		if len(interpreter) == 0 {
			return module.Output{}, fmt.Errorf("%s names no interpreter after #!", file)
		}
		if c.Ansible && c.Args.Has("cmd") {
			// Ansible has the host's shell read the arguments, so they may hold variables and redirections.
			line := transport.Script("sh", `"$@" `+firstWord.ReplaceAllString(c.Args.String("cmd"), ""))
			command.Argv, command.Env, args = slices.Concat(line.Argv, []string{"sh"}, interpreter), line.Env, nil
		}
		return c.Host.Run(ctx, transport.WithFile(command, data, args...))
	})
}

var firstWord = regexp.MustCompile(`^\s*(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+`)
