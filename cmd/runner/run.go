package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/run/event"
)

func rootCommand() *cobra.Command {
	var f flags
	root := &cobra.Command{
		Use:     "runner -i INVENTORY PLAYBOOK...",
		Short:   "Bring hosts and Kubernetes clusters to the state that a playbook in HCL or in Ansible's YAML describes",
		Example: "  runner -i inventory cluster.hcl\n  runner -i inventory --check --diff builtin:cluster.hcl",
		Version: currentVersion(), SilenceUsage: true, SilenceErrors: true,
		Args: playbookOrTypo, SuggestionsMinimumDistance: 2,
		RunE: func(cmd *cobra.Command, args []string) error {
			f.LaterPlaybooks = args[1:]
			switch {
			case f.syntaxCheck:
				return f.checkSyntax(cmd, args[0])
			case f.listHosts || f.listTasks || f.listTags:
				return f.list(cmd, args[0])
			case f.step:
				return f.runStepwise(cmd.Context(), args[0])
			}
			return f.run(cmd.Context(), args[0], textReport(f.Verbosity > 0))
		},
	}
	f.addPlaybook(root)
	f.addRun(root.Flags())
	root.Flags().BoolVar(&f.Prune, "prune", false, "delete the objects that a role no longer renders")
	root.Flags().StringVar(&f.planOut, "plan-out", "", "with --check, save what would change in this `file`")
	root.Flags().StringVar(&f.plan, "plan", "", "make only the changes that this `file` from --plan-out lists")
	root.Flags().BoolVar(&f.ForceHandlers, "force-handlers", false, "run the notified handlers on hosts that have failed, too")
	root.Flags().BoolVar(&f.FlushCache, "flush-cache", false, "forget the facts that fact_caching has kept")
	root.Flags().BoolVar(&f.syntaxCheck, "syntax-check", false, "only read the playbook, which needs no inventory")
	root.Flags().BoolVar(&f.listHosts, "list-hosts", false, "list each play's hosts, and run nothing")
	root.Flags().BoolVar(&f.listTasks, "list-tasks", false, "list the tasks, and run nothing")
	root.Flags().BoolVar(&f.listTags, "list-tags", false, "list each play's tags, and run nothing")
	root.Flags().BoolVar(&f.profile, "profile", false, "end with the slowest tasks, and where the time went")
	root.Flags().BoolVar(&f.step, "step", false, "ask before each task")
	root.MarkFlagsMutuallyExclusive("step", "plan")
	root.MarkFlagsMutuallyExclusive("step", "plan-out")
	root.AddCommand(validateCommand(), renderCommand(), imagesCommand(), inventoryCommand(), explainCommand(), execCommand(),
		jobCommand(), mergeCommand(), statusCommand(), kubeconfigCommand(),
		docCommand(), lspCommand(), initCommand(), fmtCommand(), vaultCommand(), versionCommand())
	root.SetGlobalNormalizationFunc(usualFlagName)
	refuseUnknownCommands(root)
	return root
}

func (f *flags) run(ctx context.Context, playbook string, text *report.Text) error {
	if f.profile {
		ctx, f.profiler = startProfile(ctx)
	}
	return f.present(text, func(emit func(event.Event)) (*event.Recap, error) { return f.execute(ctx, playbook, emit) })
}

// present shows the events of a run, writes its reports, and returns its exit code.
func (f *flags) present(text *report.Text, run func(emit func(event.Event)) (*event.Recap, error)) error {
	if err := f.checkOutput(); err != nil {
		return err
	}
	show := f.showing(text)
	showDiffs := f.Diff
	f.Diff = f.Diff || f.plan != "" || f.planOut != ""
	files, err := f.reportFiles()
	if err != nil {
		return err
	}
	recap, err := run(func(e event.Event) {
		for _, file := range files {
			file.Event(e)
		}
		// Unless diffs were made only for a report or a plan, a task or ansible.cfg has asked for this one.
		if !showDiffs && f.Diff {
			e.Diff = ""
		}
		show(e)
	})
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := file.Save(); err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			recap.Failed++
		}
	}
	return f.exitCodeOf(recap)
}

// reportFiles turns diffs on if a report needs them.
func (f *flags) reportFiles() ([]*report.File, error) {
	var files []*report.File
	for _, name := range f.reports {
		file, err := report.NewFile(name)
		if err != nil {
			return nil, err
		}
		files = append(files, file)
		f.Diff = f.Diff || file.NeedsDiffs()
	}
	return files, nil
}

func (f *flags) exitCodeOf(recap *event.Recap) error {
	switch {
	case recap.Interrupted:
		return exitCode(exitInterrupted)
	case recap.Unreachable > 0:
		return exitCode(exitUnreachable)
	case recap.Failed > 0:
		return exitCode(exitFailed)
	case recap.Changed > 0 && f.detailedExitCode:
		return exitCode(exitChanged)
	}
	return nil
}

func (f *flags) list(cmd *cobra.Command, playbook string) error {
	r, err := f.validate(cmd.Context(), playbook)
	if err != nil {
		return err
	}
	if f.listHosts {
		report.Hosts(cmd.OutOrStdout(), r.Preview().Plays)
	}
	if !f.listTasks && !f.listTags {
		return nil
	}
	tasks, err := r.Tasks(cmd.Context())
	if err != nil {
		return err
	}
	if f.listTasks {
		report.Tasks(cmd.OutOrStdout(), tasks)
	}
	if f.listTags {
		report.Tags(cmd.OutOrStdout(), tasks)
	}
	return nil
}
