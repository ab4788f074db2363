package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/report"
	"github.com/runner/runner/internal/scaffold"
)

func playbookCommand(f *flags, name, short string, run func(*cobra.Command, inspect.Inspector) error) *cobra.Command {
	cmd := &cobra.Command{Use: name + " -i INVENTORY PLAYBOOK", Short: short, Args: onePlaybook, RunE: func(cmd *cobra.Command, args []string) error {
		r, err := f.validate(cmd.Context(), args[0])
		if err != nil {
			return err
		}
		return run(cmd, r)
	}}
	f.addPlaybook(cmd)
	return cmd
}

func validateCommand() *cobra.Command {
	var f flags
	return playbookCommand(&f, "validate", "Make every check that needs no connection", func(cmd *cobra.Command, _ inspect.Inspector) error {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), f.Playbook, "is valid for this inventory.")
		return err
	})
}

func renderCommand() *cobra.Command {
	var showSecrets bool
	cmd := playbookCommand(&flags{}, "render", "Print the manifests, with no connection", func(cmd *cobra.Command, r inspect.Inspector) error {
		text, hidden := r.Preview().Render(showSecrets)
		if hidden {
			fmt.Fprintln(os.Stderr, "Secrets are hidden, and the objects that hold them are marked so that no API server accepts them. To see them, add --show-secrets.")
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

func inventoryCommand() *cobra.Command {
	var f flags
	var list, graph, showSecrets bool
	var hostName string
	cmd := &cobra.Command{
		Use: "inventory -i INVENTORY --list | --host HOST | --graph [GROUP]", Short: "Show the inventory as ansible-inventory does",
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: f.completeHosts,
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := f.inspect(cmd.Context(), "")
			if err != nil {
				return err
			}
			if graph {
				text, err := r.InventoryGraph(append(args, "all")[0])
				fmt.Fprint(cmd.OutOrStdout(), report.Safe(text))
				return err
			}
			text, err := r.InventoryJSON(cmd.Context(), hostName, showSecrets)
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
			r, err := f.inspect(cmd.Context(), append(args, "")[2])
			if err != nil {
				return err
			}
			explanation, err := r.Explain(cmd.Context(), args[0], args[1])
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

func jobCommand() *cobra.Command {
	var f flags
	var job scaffold.Job
	cmd := playbookCommand(&f, "job", "Print a Kubernetes Indexed Job that runs a playbook in shards", func(cmd *cobra.Command, r inspect.Inspector) error {
		job.Inventories, job.Playbook = f.Inventories, f.Playbook
		for flag, values := range map[string][]string{"--extra-vars": f.ExtraVars, "--tags": f.Tags, "--skip-tags": f.SkipTags, "--limit": {f.Limit}, "--connection": {f.Connection}, "--user": {f.User}} {
			for _, text := range values {
				if r.Hide(text) != text || strings.HasPrefix(text, "@") {
					return fmt.Errorf("%s holds a secret or names a file, and a Job's arguments can carry neither. Put it in the inventory", flag)
				} else if text != "" {
					job.Args = append(job.Args, flag+"="+text)
				}
			}
		}
		slices.SortStableFunc(job.Args, func(a, b string) int { return strings.Compare(a[:4], b[:4]) })
		if len(f.VaultPasswordFiles) > 0 {
			job.Args = append(job.Args, "--vault-password-file=/ssh/vault-password")
		}
		text, err := job.Manifest()
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.Shard = "0/" + strconv.Itoa(job.Shards); job.Shards < 1 || job.Image == "" {
			return errors.New("give --shards N and --image IMAGE")
		}
		return nil
	}
	set := cmd.Flags()
	set.IntVar(&job.Shards, "shards", 0, "how many pods share the hosts")
	set.StringVar(&job.Image, "image", "", "the image that the Dockerfile builds")
	set.StringVar(&job.Name, "name", "runner", "the Job's name")
	set.StringVarP(&job.Namespace, "namespace", "n", "", "the Job's namespace")
	set.StringVar(&job.Secret, "secret", "runner-files", "the Secret that holds the inventory and the playbook")
	set.StringVar(&job.Claim, "claim", "", "a volume claim that holds them instead")
	set.StringVar(&job.SSHSecret, "ssh-secret", "runner-ssh", "the Secret that holds key, known_hosts and, if needed, vault-password")
	set.StringVarP(&f.User, "user", "u", "", "SSH user")
	return cmd
}
