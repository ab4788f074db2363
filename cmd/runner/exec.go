package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/run/unread"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func execCommand() *cobra.Command {
	var f flags
	var name, arguments string
	cmd := &cobra.Command{
		Use:   "exec -i INVENTORY PATTERN (-- COMMAND | -m MODULE [-a ARGS])",
		Short: "Run one command or module on many hosts",
		Long: "Run one command or module on many hosts. After --, a single word is a shell script; several are a program and its " +
			"arguments. With -m or -a, it runs a task as the ansible command does.",
		Example: "  runner exec -i inventory web -- uptime\n  runner exec -i inventory web -b -m service -a 'name=nginx state=reloaded'",
		Args:    execArgs, ValidArgsFunction: f.completeHosts,
		RunE: func(cmd *cobra.Command, args []string) error {
			// One task is not meant to read all that the inventory sets.
			f.Variables = map[string]value.Value{unread.IgnoreVariable: value.Strings([]string{"*"})}
			if namesModule(cmd) {
				return f.execModule(cmd.Context(), args[0], cmp.Or(name, "command"), arguments)
			}
			f.Variables["exec_hosts"] = value.String(args[0])
			f.Variables["exec_words"] = value.Strings(args[1:])
			text := textReport(f.Verbosity > 0)
			text.OutputOnly = true
			return f.run(cmd.Context(), "builtin:exec.hcl", text)
		},
	}
	f.addInventory(cmd)
	f.addRun(cmd.Flags())
	cmd.Flags().StringVarP(&name, "module-name", "m", "", "the `module` to run (default command)")
	cmd.Flags().StringVarP(&arguments, "args", "a", "", "its `arguments`: k=v, JSON or a command")
	cmd.Flags().StringVarP(&f.Connection, "connection", "c", "", "ssh or local")
	cmd.Flags().StringVar(&f.Shard, "shard", "", "run only share `K/N` of the hosts")
	return cmd
}

func namesModule(cmd *cobra.Command) bool {
	return cmd.Flags().Changed("module-name") || cmd.Flags().Changed("args")
}

// execArgs wants -- before a command of several words. Without it, the -v of "grep -v word" would be runner's.
func execArgs(cmd *cobra.Command, args []string) error {
	dash := cmd.ArgsLenAtDash()
	isModule := namesModule(cmd) && len(args) == 1
	isCommand := !namesModule(cmd) && len(args) >= 2 && dash <= 1 && (dash >= 0 || len(args) == 2)
	if !isModule && !isCommand {
		return errors.New("give one pattern, then -- and the command: runner exec -i INVENTORY PATTERN -- COMMAND. " +
			"For a module, give the pattern and -m MODULE -a ARGS")
	}
	return nil
}

// execModule runs a playbook in YAML that exists only in memory, as if it were in the working folder.
func (f *flags) execModule(ctx context.Context, pattern, name, arguments string) error {
	const playbook = "<exec>.yml"
	const layout = "- name: Ad hoc\n  hosts: %s\n  gather_facts: false\n  tasks:\n    - %s: %s\n"
	given, err := value.FromJSON(arguments)
	if err != nil || !given.IsMap() {
		given = value.String(arguments)
	}
	f.Files = source.NewFiles(runner.Builtin())
	f.Files.SetPending(playbook, fmt.Appendf(nil, layout, value.String(pattern).JSON(), value.String(name).JSON(), given.JSON()))
	native := module.Named(builtinModules(), name)
	showsOutput := native != nil && native.ShowsOutput
	text := textReport(f.Verbosity > 0 || !showsOutput)
	text.OutputOnly = true
	return f.run(ctx, playbook, text)
}
