package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/reference"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/modules/builtin"
)

func builtinModules() []*module.Module { return builtin.Modules() }

func docCommand() *cobra.Command {
	var rolesPath []string
	var schema, commands bool
	library := func() *reference.Library {
		return reference.New(builtinModules(), splitPaths(rolesPath))
	}
	cmd := &cobra.Command{
		Use: "doc [NAME]", Short: "Explain a module, role, variable, function, filter, fact or keyword", Args: cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return library().Names(), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			var text string
			switch {
			case schema:
				text, err = library().Schema(args...)
			case commands && len(args) > 0:
				err = cobra.NoArgs(cmd, args)
			case commands:
				text = reference.Commands(cmd.Root())
			case len(args) == 0:
				text = library().Index()
			default:
				text, err = library().Explain(args[0])
			}
			fmt.Fprint(cmd.OutOrStdout(), text)
			return err
		},
	}
	cmd.Flags().StringArrayVar(&rolesPath, "roles-path", nil, "another `folder` of roles")
	cmd.Flags().BoolVar(&schema, "schema", false, "print a JSON Schema of all roles' variables, or of one role's, for an editor")
	cmd.Flags().BoolVar(&commands, "commands", false, "print the reference of commands and flags, as Markdown")
	_ = cmd.Flags().MarkHidden("commands")
	return cmd
}
