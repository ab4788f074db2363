package reference

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Commands is the page of the reference for the command line, from which the man page is made too.
func Commands(root *cobra.Command) string {
	var b strings.Builder
	b.WriteString("# Commands and flags\n\n" + generated + "`runner COMMAND --help` shows the same.\n")
	describeCommand(&b, root, root)
	return b.String()
}

// describeCommand only names the flags that a subcommand shares with runner itself.
func describeCommand(b *strings.Builder, cmd, root *cobra.Command) {
	if cmd.Hidden || cmd.Name() == "help" {
		return
	}
	about := strings.TrimSuffix(cmd.Short, ".") + "."
	if cmd.Long != "" && cmd.Name() != "completion" {
		about = cmd.Long
	}
	fmt.Fprintf(b, "\n## %s\n\n`%s`\n\n%s\n", cmd.CommandPath(), strings.TrimSuffix(cmd.UseLine(), " [flags]"), prose(about))
	var own, shared []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden || flag.Name == "help" {
			return
		}
		if same := root.Flags().Lookup(flag.Name); cmd != root && same != nil && same.Usage == flag.Usage {
			shared = append(shared, "`--"+flag.Name+"`")
		} else {
			own = append(own, describeFlag(flag))
		}
	})
	if own != nil {
		fmt.Fprintf(b, "\n%s", strings.Join(own, ""))
	}
	if shared != nil {
		fmt.Fprintf(b, "\nAs for `runner`: %s.\n", strings.Join(shared, ", "))
	}
	if cmd.Name() != "completion" {
		for _, inner := range cmd.Commands() {
			describeCommand(b, inner, root)
		}
	}
}

func describeFlag(flag *pflag.Flag) string {
	spelt := "--" + flag.Name
	if flag.Shorthand != "" {
		spelt = "-" + flag.Shorthand + ", " + spelt
	}
	argument, usage := pflag.UnquoteUsage(flag)
	if flag.NoOptDefVal == "" {
		spelt += " " + strings.ToUpper(argument)
	}
	if flag.Value.Type() == "string" && flag.DefValue != "" {
		usage += " (default " + flag.DefValue + ")"
	}
	return fmt.Sprintf("- `%s`: %s\n", spelt, prose(usage))
}
