package main

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/cmd/runner/internal/shards"
	"github.com/runner/runner/internal/source"
)

func mergeCommand() *cobra.Command {
	var f flags
	cmd := &cobra.Command{
		Use:     "merge [FILE...]",
		Short:   "Make one recap, exit code and report from the JSON output of shards",
		Example: "  runner merge shard-*.json --report run.html\n  kubectl logs -l job-name=runner --tail=-1 | runner merge",
		RunE: func(cmd *cobra.Command, files []string) error {
			var merger shards.Merger
			if len(files) == 0 {
				files = []string{"-"}
			}
			for _, name := range files {
				if err := readShards(&merger, name, cmd.InOrStdin()); err != nil {
					return err
				}
			}
			for _, stray := range merger.Stray {
				fmt.Fprintln(os.Stderr, report.Safe(stray))
			}
			f.Diff = true
			return f.present(textReport(f.Verbosity > 0), merger.Emit)
		},
	}
	f.addOutput(cmd.Flags())
	return cmd
}

func readShards(merger *shards.Merger, name string, stdin io.Reader) (err error) {
	var data []byte
	if name == "-" {
		data, err = io.ReadAll(stdin)
	} else {
		data, err = os.ReadFile(name)
	}
	if err != nil {
		return err
	}
	return merger.Read(name, string(source.Normalize(data)))
}
