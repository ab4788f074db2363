package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/runner/runner/internal/run/project"
)

func playbookCommand(f *flags, name, short string, run func(*cobra.Command, *project.Project) error) *cobra.Command {
	cmd := &cobra.Command{Use: name + " -i INVENTORY PLAYBOOK", Short: short, Args: onePlaybook}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f.OnlyWhatRuns = true
		r, err := f.validate(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, r)
	}
	f.addPlaybook(cmd)
	return cmd
}

func validateCommand() *cobra.Command {
	f := flags{listUnread: true}
	const short = "Make every check that needs no connection"
	return playbookCommand(&f, "validate", short, func(cmd *cobra.Command, p *project.Project) error {
		if sentence := p.Following(); sentence != "" {
			fmt.Fprintln(cmd.OutOrStdout(), sentence)
		}
		verdict := "is valid for this inventory."
		if p.MayBeRefused() {
			verdict = "may be refused: that depends on the hosts' facts, as the warnings say."
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), f.Playbook, verdict)
		return err
	})
}

func (f *flags) checkSyntax(cmd *cobra.Command, playbook string) error {
	r, err := f.load(cmd.Context(), playbook)
	if err == nil {
		err = r.SyntaxCheck()
	}
	if err != nil {
		return err
	}
	warn(r)
	for _, name := range append([]string{playbook}, f.LaterPlaybooks...) {
		fmt.Fprintln(cmd.OutOrStdout(), "playbook:", name)
	}
	return nil
}

func renderCommand() *cobra.Command {
	var showSecrets bool
	const short = "Print the manifests, with no connection"
	cmd := playbookCommand(&flags{}, "render", short, func(cmd *cobra.Command, r *project.Project) error {
		text, hidden := r.Preview().Render(showSecrets)
		if hidden {
			fmt.Fprintln(os.Stderr,
				"Secrets are hidden, and the objects that hold them are marked so that no API server accepts them. To see them, add --show-secrets.")
		}
		for _, place := range r.Preview().Unrendered {
			fmt.Fprintf(os.Stderr, "The task at %s is left out: its manifest is known only during a run.\n", place)
		}
		_, err := cmd.OutOrStdout().Write(text)
		return err
	})
	cmd.Flags().BoolVar(&showSecrets, "show-secrets", false, "print secrets as they are")
	return cmd
}
