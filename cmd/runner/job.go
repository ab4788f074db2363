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
	cmd := playbookCommand(&f, "job", short, func(cmd *cobra.Command, p *project.Project) error { return f.printJob(cmd, p, spec) })
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if spec.Shards < 1 || spec.Image == "" {
			return errors.New("give --shards N and --image IMAGE")
		}
		for _, name := range []string{"kubeconfig", "roles-path", "shard"} {
			if cmd.Flags().Changed(name) {
				return fmt.Errorf("--%s cannot be passed on to a Job's pods", name)
			}
		}
		f.Shard = "0/" + strconv.Itoa(spec.Shards)
		return f.checkOutput()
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

func (f *flags) printJob(cmd *cobra.Command, p *project.Project, spec job.Job) error {
	args, err := f.jobArgs(p)
	if err != nil {
		return err
	}
	spec.Args = args
	spec.Inventories = f.Inventories
	spec.Playbook = f.Playbook
	spec.FilesRead = p.FilesRead()
	spec.Config = p.ConfigFile()
	text, leftOut, err := spec.Manifest()
	if err != nil {
		return err
	}
	for _, name := range leftOut {
		fmt.Fprintln(os.Stderr, report.Safe("Warning: the run reads "+name+", which the pods will not have. Move it beside the playbook."))
	}
	_, err = cmd.OutOrStdout().Write(text)
	return err
}

// jobArgs returns the flags that each shard gets too.
func (f *flags) jobArgs(r *project.Project) (args []string, err error) {
	passed := map[string][]string{
		"--extra-vars": f.ExtraVars, "--tags": f.Tags, "--skip-tags": f.SkipTags,
		"--limit": {f.Limit}, "--connection": {f.Connection}, "--user": {f.User}, "--output": {f.output},
		"--context": {f.Context}, "--start-at-task": {f.StartAtTask}, "--ansible-version": {f.AnsibleVersion},
	}
	for _, flag := range slices.Sorted(maps.Keys(passed)) {
		for _, text := range passed[flag] {
			if r.Hide(text) != text || strings.HasPrefix(text, "@") {
				return nil, fmt.Errorf("%s holds a secret or names a file, and a Job's arguments can carry neither. Put it in the inventory", flag)
			}
			if text != "" {
				args = append(args, flag+"="+text)
			}
		}
	}
	if len(f.VaultPasswordFiles) > 0 {
		args = append(args, "--vault-password-file=/ssh/vault-password")
	}
	return args, nil
}
