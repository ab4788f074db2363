package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runner/runner/cmd/runner/internal/job"
	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/run/project"
)

func jobCommand() *cobra.Command {
	var f flags
	var spec job.Job
	const short = "Print a Kubernetes Indexed Job that runs a playbook in shards"
	cmd := playbookCommand(&f, "job", short, func(cmd *cobra.Command, r *project.Project) (err error) {
		spec.Inventories, spec.Playbook, spec.FilesRead, spec.Config = f.Inventories, f.Playbook, r.FilesRead(), r.ConfigFile()
		if spec.Args, err = f.jobArgs(r); err != nil {
			return err
		}
		text, leftOut, err := spec.Manifest()
		for _, name := range leftOut {
			fmt.Fprintln(os.Stderr, report.Safe("Warning: the run reads "+name+", which the pods will not have. Move it beside the playbook."))
		}
		if err == nil {
			_, err = cmd.OutOrStdout().Write(text)
		}
		return err
	})
	cmd.PreRunE = func(*cobra.Command, []string) error {
		f.Shard = "0/" + strconv.Itoa(spec.Shards)
		if spec.Shards < 1 || spec.Image == "" {
			return errors.New("give --shards N and --image IMAGE")
		} else if !slices.Contains([]string{"", "text", "json"}, f.output) {
			return fmt.Errorf("unknown --output %q. Choose text or json", f.output)
		}
		return nil
	}
	set := cmd.Flags()
	set.IntVar(&spec.Shards, "shards", 0, "how many pods share the hosts")
	set.StringVar(&spec.Image, "image", "", "the image that the Dockerfile builds")
	set.StringVar(&spec.Name, "name", "runner", "the Job's name")
	set.StringVarP(&spec.Namespace, "namespace", "n", "", "the Job's namespace")
	set.StringVar(&spec.Secret, "secret", "runner-files", "the Secret that holds the inventory and the playbook")
	set.StringVar(&spec.Claim, "claim", "", "a volume claim that holds them instead")
	set.StringVar(&spec.SSHSecret, "ssh-secret", "runner-ssh", "the Secret that holds key, known_hosts and, if needed, vault-password")
	set.StringVar(&f.output, "output", "", "json has the pods log what runner merge reads")
	set.StringVarP(&f.User, "user", "u", "", "SSH user")
	return cmd
}

// jobArgs returns the flags that each shard gets too.
func (f *flags) jobArgs(r *project.Project) (args []string, err error) {
	passed := map[string][]string{
		"--extra-vars": f.ExtraVars, "--tags": f.Tags, "--skip-tags": f.SkipTags,
		"--limit": {f.Limit}, "--connection": {f.Connection}, "--user": {f.User}, "--output": {f.output},
	}
	for _, flag := range slices.Sorted(maps.Keys(passed)) {
		for _, text := range passed[flag] {
			if r.Hide(text) != text || strings.HasPrefix(text, "@") {
				return nil, fmt.Errorf("%s holds a secret or names a file, and a Job's arguments can carry neither. Put it in the inventory", flag)
			} else if text != "" {
				args = append(args, flag+"="+text)
			}
		}
	}
	if len(f.VaultPasswordFiles) > 0 {
		args = append(args, "--vault-password-file=/ssh/vault-password")
	}
	return args, nil
}
