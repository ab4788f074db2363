package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/editor"
	"github.com/runner/runner/cmd/runner/internal/lsp"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "lsp", Short: "Be an editor's language server, on standard input and output", Args: cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			lsp.Serve(cmd.Context(), struct {
				io.ReadCloser
				io.Writer
			}{os.Stdin, os.Stdout}, &editor.Workspace{Modules: builtinModules}, currentVersion())
		},
	}
	cmd.Flags().Bool("stdio", true, "no effect; some editors pass it")
	_ = cmd.Flags().MarkHidden("stdio")
	return cmd
}
