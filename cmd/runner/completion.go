package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runner/runner/internal/run/project"
)

// quietly loads without ever asking a question.
func (f *flags) quietly(ctx context.Context, playbook string) *project.Project {
	options := f.projectOptions()
	options.Playbook = playbook
	options.Limit = ""
	options.Tags = nil
	options.SkipTags = nil
	p, err := project.Load(ctx, options)
	if err != nil {
		return nil
	}
	return p
}

// continuing completes the last term of a list such as "web,db".
func continuing(typed string, names []string) ([]string, cobra.ShellCompDirective) {
	done := typed[:strings.LastIndexAny(typed, ",:!&")+1]
	var offers []string
	for _, name := range names {
		if strings.HasPrefix(done+name, typed) && !slices.Contains(offers, done+name) {
			offers = append(offers, done+name)
		}
	}
	return offers, cobra.ShellCompDirectiveNoFileComp
}

func (f *flags) completeHosts(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	var groups, hosts []string
	if r := f.quietly(cmd.Context(), ""); r != nil {
		groups, hosts = r.Names()
	}
	return continuing(typed, append(groups, hosts...))
}

func (f *flags) completeTags(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	var tags []string
	if r := f.quietly(cmd.Context(), argOr(args, 0, "cluster.hcl")); r != nil {
		tasks, _ := r.Tasks(cmd.Context())
		for _, task := range tasks {
			tags = append(tags, task.Tags...)
		}
	}
	return continuing(typed, tags)
}

func completePlaybook(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"hcl", "yml", "yaml"}, cobra.ShellCompDirectiveFilterFileExt
}
