package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/scaffold"
)

func initCommand() *cobra.Command {
	return &cobra.Command{Use: "init DIR", Short: "Write a commented inventory and playbook",
		Args: cobra.ExactArgs(1), RunE: func(cmd *cobra.Command, args []string) error {
			names, err := scaffold.Init(args[0])
			if err == nil {
				fmt.Fprintf(cmd.OutOrStdout(),
					"Wrote\n  %s\nPut your hosts in and turn roles on. Then, in %s:\n  runner -i inventory --check --diff cluster.hcl\n",
					strings.Join(names, "\n  "), args[0])
			}
			return err
		}}
}

func fmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{Use: "fmt [PATH...]", Short: "Put HCL files in the canonical layout"}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		differing, err := scaffold.Format(args, check)
		for _, name := range differing {
			fmt.Fprintln(cmd.OutOrStdout(), name)
		}
		if err == nil && check && len(differing) > 0 {
			return exitCode(exitRefused)
		}
		return err
	}
	cmd.Flags().BoolVar(&check, "check", false, "only list the files that differ, and exit with 1 if there are any")
	return cmd
}
