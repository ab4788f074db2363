package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/report"
)

func inventoryCommand() *cobra.Command {
	var f flags
	var list, graph, showSecrets bool
	var hostName string
	cmd := &cobra.Command{
		Use: "inventory -i INVENTORY --list | --host HOST | --graph [GROUP]", Short: "Show the inventory as ansible-inventory does",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: f.completeHosts,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && !graph {
				return fmt.Errorf("only --graph takes a group, so %q is one argument too many", args[0])
			}
			r, err := f.inspect(cmd.Context(), "")
			if err != nil {
				return err
			}
			if graph {
				text, err := r.InventoryGraph(argOr(args, 0, "all"))
				fmt.Fprint(cmd.OutOrStdout(), report.Safe(text))
				return err
			}
			text, err := r.InventoryJSON(hostName, showSecrets)
			if err == nil {
				_, err = cmd.OutOrStdout().Write(append(text, '\n'))
			}
			return err
		},
	}
	f.addInventory(cmd)
	cmd.Flags().BoolVar(&list, "list", false, "all hosts, groups and variables, as JSON")
	cmd.Flags().StringVar(&hostName, "host", "", "one host's variables, as JSON")
	cmd.Flags().BoolVar(&graph, "graph", false, "the groups as a tree")
	cmd.Flags().BoolVar(&showSecrets, "show-secrets", false, "print passwords and the values of vault files")
	cmd.MarkFlagsOneRequired("list", "host", "graph")
	cmd.MarkFlagsMutuallyExclusive("list", "host", "graph")
	_ = cmd.RegisterFlagCompletionFunc("host", f.completeHosts)
	return cmd
}

func explainCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use: "explain -i INVENTORY HOST VARIABLE [PLAYBOOK]", Short: "Show why a variable has its value", Args: cobra.RangeArgs(2, 3),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := f.inspect(cmd.Context(), argOr(args, 2, ""))
			if err != nil {
				return err
			}
			explanation, err := r.Explain(args[0], args[1])
			if err == nil {
				report.Explanation(cmd.OutOrStdout(), explanation)
			}
			return err
		},
	}
	f.addPlaybook(cmd)
	cmd.ValidArgsFunction = f.completeHosts
	return cmd
}
