package external

import (
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/text/shlex"
	"github.com/runner/runner/internal/value"
)

//go:embed launch.py
var launcher string

const (
	noPython = "runner: no Python"
	pythons  = "python3.14 python3.13 python3.12 python3.11 python3.10 python3.9 /usr/bin/python3 python3"
	// discover takes the first Python that the host has, in Ansible's order.
	discover = `for python in ` + pythons + `; do
! command -v $python >/dev/null || exec $python "$@"; done; echo ` + noPython + ` >&2; exit 127`
	// withArgsFile takes the module and then its interpreter, and gives it standard input as a private file.
	withArgsFile = `file=$1; shift; trap 'rm -f "$file.args"' EXIT; trap 'exit 1' HUP INT TERM
(umask 077; set -C; cat >"$file.args") && "$@" "$file" "$file.args"`
)

func (p *program) run(ctx context.Context, c *module.Call) (module.Result, error) {
	interpreter, err := p.interpreter(c)
	if err == nil && p.pack != nil {
		err = p.pack()
	}
	if err != nil {
		return module.Result{}, err
	}
	how := "as a program"
	if p.style == ansibleModule {
		how = "on Python, with the module_utils of ansible-core " + p.version
	}
	c.Env.Notice(fmt.Sprintf("%s is not built in: %s runs on the host %s", p.Name, p.File, how))
	out, err := p.execute(ctx, c, interpreter)
	if err != nil {
		return module.Result{}, err
	}
	result, answered := resultOf(out)
	if !c.Diff { // Many modules give one unasked.
		result.Diffs = nil
	}
	switch {
	case answered:
	case bytes.Contains(out.Stderr, []byte(noPython)):
		result.Msg = fmt.Sprintf("the module %s needs Python, and the host has no python3. "+
			"Install it with the module raw or package, or set ansible_python_interpreter", p.Name)
	case out.Status == 127 && len(interpreter) > 0 && bytes.Contains(out.Stderr, []byte(interpreter[len(interpreter)-1]+":")):
		result.Msg = fmt.Sprintf("The module interpreter '%s' was not found on the host", strings.Join(interpreter, " "))
	default:
		said := strings.TrimSpace(c.Env.Secrets().Hide(string(out.Stderr)))
		lastLine := said[strings.LastIndex(said, "\n")+1:]
		result.Msg = strings.TrimSuffix(fmt.Sprintf("the module %s gave no result: %s", p.Name, lastLine), ": ")
	}
	return result, nil
}

// command never has an argument of the task's among its words.
func (p *program) command(c *module.Call, interpreter []string) module.Command {
	args := p.arguments(c)
	json := inOwnOrder(args)
	command := module.Command{Argv: []string{"sh", "-c", withArgsFile, "sh"}, Stdin: json}
	switch p.style {
	case ansibleModule:
		command.Argv = slices.Concat(interpreter, []string{"-c", launcher + "\nrun_once(*sys.argv[1:])\n"})
		command.Stdin = p.ansibleArgs(c)
		return transport.WithKeptFile(command, p.parts, p.launchArgs(c)...)
	case jsonInSource:
		return transport.WithFile(module.Argv(interpreter...), bytes.ReplaceAll(p.text, []byte(argsMarker), json))
	case keyValueFile:
		command.Stdin = nil
		for name, item := range args.Sorted() {
			text, _ := python.Str(item) // All that is plain data has a text.
			command.Stdin = fmt.Appendf(command.Stdin, "%s=%s ", name, shlex.Quote(text))
		}
	}
	return transport.WithKeptFile(command, p.parts, interpreter...)
}

// inOwnOrder is JSON. The order of a map may mean something to the module, as that of a firewall's rules does.
func inOwnOrder(args value.Value) []byte {
	return value.JSONStyle{AsWritten: true}.Append(nil, args, 0)
}

func (p *program) ansibleArgs(c *module.Call) []byte {
	return fmt.Appendf(nil, `{"ANSIBLE_MODULE_ARGS":%s}`, inOwnOrder(p.arguments(c)))
}

// launchArgs are those that follow the library, for run_module of launch.py.
func (p *program) launchArgs(c *module.Call) []string {
	limit, _ := c.Env.Variable("ansible_python_module_rlimit_nofile")
	mostFiles, _ := limit.ToInt() // 0 leaves the limit as it is.
	return []string{p.Import, strconv.Itoa(mostFiles)}
}

func (p *program) arguments(c *module.Call) value.Value {
	args := maps.Clone(c.Args)
	maps.DeleteFunc(args, func(_ string, v value.Value) bool { return v.IsOmitted() })
	verbosity, _ := c.Env.Variable("ansible_verbosity")
	shell, _ := c.Env.Variable("ansible_shell_executable")
	maps.Copy(args, map[string]value.Value{
		"_ansible_check_mode": value.Bool(c.CheckMode), "_ansible_diff": value.Bool(c.Diff), "_ansible_module_name": value.String(p.Name),
		"_ansible_verbosity": value.Int(int(verbosity.AsFloat())), "_ansible_version": value.String(cmp.Or(p.version, "2.20.0")),
		"_ansible_remote_tmp": value.String("~/.ansible/tmp"), "_ansible_keep_remote_files": value.Bool(false),
		"_ansible_debug": value.Bool(false), "_ansible_shell_executable": value.String(cmp.Or(shell.AsString(), "/bin/sh")),
		// Otherwise the module would write its arguments, secrets among them, to the host's log.
		"_ansible_no_log": value.Bool(true),
	})
	return value.Object(args)
}

// interpreter lets ansible_NAME_interpreter replace the program of the #! line. Ansible discovers only the one called python.
func (p *program) interpreter(c *module.Call) ([]string, error) {
	if p.style == binary {
		return nil, nil
	}
	shebang := p.shebang
	if len(shebang) == 0 {
		shebang = []string{"python"}
	}
	name := path.Base(shebang[0])
	given, err := c.Env.Variable("ansible_" + name + "_interpreter")
	if err != nil {
		return nil, err
	}
	chosen := given.AsString()
	if name == "python" {
		chosen = cmp.Or(chosen, p.Content.Settings().Interpreter, "auto")
		if strings.HasPrefix(chosen, "auto") {
			return slices.Concat([]string{"sh", "-c", discover, "sh"}, shebang[1:]), nil
		}
	}
	words, err := shlex.Split(cmp.Or(chosen, shebang[0]))
	return append(words, shebang[1:]...), err
}
