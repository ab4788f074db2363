package commands

import (
	"bytes"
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
	"github.com/runner/runner/internal/value"
)

func scriptModule() *module.Module {
	m := &module.Module{
		Name:    "script",
		Summary: "Sends a script from the control machine, runs it, and removes it.",
		Args: []module.Arg{
			module.Text("cmd", "The script, looked for in files/, and its arguments, split as a shell would."),
			module.Path("src", "The script alone."),
			module.TextList("args", "The arguments for src."),
			module.Text("executable", "The interpreter; by default, that of the #! line, or sh.").OrEmpty(),
			module.Flag("decrypt", true, "Decrypt a script that is encrypted with Ansible Vault."),
			module.Flag("expand_argument_vars", false, "Have the host's shell read the arguments in cmd, with variables and redirections.").
				WithAnsibleDefault(value.Bool(true)),
			stripEmptyEnds().WithAnsibleDefault(value.Bool(false)),
		},
		OneOf:    []string{"cmd", "src"},
		FreeForm: "cmd",
		NoAsync:  true,
		Check: func(c *module.Call) error {
			_, _, err := findScript(c)
			return err
		},
	}
	return process{run: runScript, describe: describeText, heldBack: skipScript}.declare(m)
}

func skipScript(_ *module.Call, g guard) module.Result {
	return module.Result{Declined: true, Msg: fmt.Sprintf("%s %s, matching %s option", g.path, g.state, g.name)}
}

func findScript(c *module.Call) (file string, args []string, err error) {
	words := append([]string{c.Args.String("src")}, c.Args.Strings("args")...)
	if c.Args.Has("cmd") {
		words, err = shellquote.Split(c.Args.String("cmd"))
	}
	if err != nil {
		return "", nil, err
	}
	if len(words) == 0 {
		return "", nil, errors.New("cmd is empty")
	}
	file, err = c.Env.FindFile(words[0])
	return file, words[1:], err
}

func readScript(c *module.Call, file string) ([]byte, error) {
	read := c.Env.ReadFile
	if !c.Args.Bool("decrypt") {
		read = c.Env.Files().Bytes
	}
	data, err := read(file)
	if err == nil && utf8.Valid(data) {
		data = source.Normalize(data)
	}
	return data, err
}

// interpreterOf names the interpreter, which lets the script run where /tmp is mounted noexec.
func interpreterOf(a module.Args, script []byte, shell string) []string {
	firstLine, _, _ := bytes.Cut(script, []byte("\n"))
	switch {
	case a.Has("executable"):
		return strings.Fields(a.String("executable"))
	case bytes.HasPrefix(script, []byte("\x7fELF")):
		return []string{"env"}
	case bytes.HasPrefix(script, []byte("#!")):
		return strings.Fields(string(firstLine[2:]))
	}
	return []string{shell}
}

var firstWord = regexp.MustCompile(`^\s*(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+`)

func runScript(ctx context.Context, c *module.Call, command module.Command) (module.Output, error) {
	file, args, err := findScript(c)
	if err != nil {
		return module.Output{}, err
	}
	script, err := readScript(c, file)
	if err != nil {
		return module.Output{}, err
	}
	shell, err := hostShell(c)
	if err != nil {
		return module.Output{}, err
	}
	command.Argv = interpreterOf(c.Args, script, shell)
	if len(command.Argv) == 0 {
		return module.Output{}, fmt.Errorf("%s names no interpreter after #!", file)
	}
	if c.Args.Has("cmd") && c.Args.Bool("expand_argument_vars") {
		line := transport.Script(shell, `"$@" `+firstWord.ReplaceAllString(c.Args.String("cmd"), ""))
		command.Argv = slices.Concat(line.Argv, []string{"sh"}, command.Argv)
		command.Env = line.Env
		args = nil
	}
	return c.Host.Run(ctx, transport.WithFile(command, script, args...))
}
