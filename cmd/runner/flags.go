package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/runner/runner/internal/run/project"
)

// flags is the command line of the commands that load an inventory.
type flags struct {
	project.Options
	askPass, askBecomePass, askVaultPass bool
	output, plan, planOut                string
	reports                              []string
	timeout                              string
	detailedExitCode, strict, listUnread bool
	syntaxCheck, listHosts, listTasks    bool
	listTags, step, askedVaultIDs        bool
	answers                              answers
	profile                              bool
	profiler                             *profiler
}

func (f *flags) addVault(set *pflag.FlagSet) {
	set.StringArrayVar(&f.VaultPasswordFiles, "vault-password-file", nil,
		"`file` that holds a vault password, or a program that prints one; also as --vault-id LABEL@FILE or LABEL@prompt")
	set.BoolVarP(&f.askVaultPass, "ask-vault-pass", "J", false, "ask for the vault password")
}

// usualFlagName takes the other names that Ansible has for a flag.
func usualFlagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	return pflag.NormalizedName(cmp.Or(map[string]string{
		"vault-id": "vault-password-file", "vault-pass-file": "vault-password-file", "ask-vault-password": "ask-vault-pass",
		"inventory-file": "inventory", "key-file": "private-key",
	}[name], name))
}

func (f *flags) addInventory(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringArrayVarP(&f.Inventories, "inventory", "i", nil, "inventory `file`, folder or program, or hosts as a,b,")
	set.StringArrayVarP(&f.ExtraVars, "extra-vars", "e", nil, "`variables` that beat all others: k=v, JSON or @file")
	set.StringVarP(&f.Limit, "limit", "l", "", "only the hosts of this `pattern`")
	f.addVault(set)
	_ = cmd.RegisterFlagCompletionFunc("limit", f.completeHosts)
}

func (f *flags) addPlaybook(cmd *cobra.Command) {
	f.addInventory(cmd)
	set := cmd.Flags()
	set.StringSliceVarP(&f.Tags, "tags", "t", nil, "only the tasks with these `tags`")
	set.StringSliceVar(&f.SkipTags, "skip-tags", nil, "not the tasks with these `tags`")
	set.StringArrayVar(&f.RolesPath, "roles-path", nil, "another `folder` of roles")
	set.StringVar(&f.Kubeconfig, "kubeconfig", "", "kubeconfig `file`")
	set.StringVar(&f.Context, "context", "", "kubeconfig context")
	set.StringVar(&f.Shard, "shard", "", "run only share `K/N` of the hosts")
	set.StringVarP(&f.Connection, "connection", "c", "", "ssh or local")
	set.StringVar(&f.StartAtTask, "start-at-task", "", "pass over the tasks before the first with this `name`")
	set.StringVar(&f.AnsibleVersion, "ansible-version", "", "the `version` of ansible-core to follow, such as 2.18")
	set.BoolVar(&f.strict, "strict", false, "refuse to go on if there is a warning")
	_ = cmd.RegisterFlagCompletionFunc("tags", f.completeTags)
	_ = cmd.RegisterFlagCompletionFunc("skip-tags", f.completeTags)
	cmd.ValidArgsFunction = completePlaybook
}

func (f *flags) addRun(set *pflag.FlagSet) {
	set.BoolVarP(&f.Check, "check", "C", false, "predict, and change nothing")
	set.BoolVarP(&f.Diff, "diff", "D", false, "show what changes")
	set.IntVarP(&f.Forks, "forks", "f", 0, "how many hosts work at once (default 100)")
	set.StringVarP(&f.User, "user", "u", "", "SSH user")
	set.StringVar(&f.PrivateKey, "private-key", "", "SSH key `file`")
	set.StringVar(&f.SSHCommonArgs, "ssh-common-args", "", "`options` as for ssh, such as -J bastion")
	set.StringVar(&f.SSHExtraArgs, "ssh-extra-args", "", "more such `options`")
	set.BoolVarP(&f.Become, "become", "b", false, "run tasks as another user")
	set.StringVar(&f.BecomeMethod, "become-method", "", "sudo (the default), su or doas")
	set.StringVar(&f.BecomeUser, "become-user", "", "the user to become (default root)")
	set.BoolVarP(&f.askPass, "ask-pass", "k", false, "ask for the SSH password")
	set.BoolVarP(&f.askBecomePass, "ask-become-pass", "K", false, "ask for the password for become")
	set.StringVarP(&f.timeout, "timeout", "T", "",
		"`seconds` to connect (default 10); a host that is silent for three times that is unreachable")
	set.StringVar(&f.KnownHosts, "known-hosts", "", "known_hosts `file`")
	set.StringVar(&f.HostKeyChecking, "host-key-checking", "", "strict (the default), accept-new or off")
	set.BoolVar(&f.NoLookAhead, "no-look-ahead", false, "have each task look at the host for itself")
	f.addOutput(set)
}

func (f *flags) addOutput(set *pflag.FlagSet) {
	set.StringVar(&f.output, "output", "text", "text or json")
	set.StringArrayVar(&f.reports, "report", nil, "also write a report to this `file`: *.html, *.md, or *.xml for JUnit")
	set.CountVarP(&f.Verbosity, "verbose", "v", "show each task's whole result")
	set.BoolVar(&f.detailedExitCode, "detailed-exitcode", false, "exit with 3 after a good run that changed something")
}

func (f *flags) checkOutput() error {
	if !slices.Contains([]string{"", "text", "json"}, f.output) {
		return fmt.Errorf("unknown --output %q. Choose text or json", f.output)
	}
	return nil
}
