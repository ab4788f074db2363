package engine

import (
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/value/ctyvalue"
	"github.com/runner/runner/modules"
	"github.com/runner/runner/modules/builtin"
)

// Options says what to run and how. Each field is the flag of that name; zero values are the defaults.
type Options struct {
	Inventories []string
	Playbook    string
	// ExtraVars are as for -e. Variables stand above even those, and are never evaluated.
	ExtraVars []string
	Variables map[string]cty.Value
	// Modules are added to the built-in ones.
	Modules   []*modules.Module
	RolesPath []string

	Limit          string
	Tags, SkipTags []string
	// Shard is "K/N".
	Shard              string
	Check, Diff, Prune bool
	Forks              int
	StartAtTask        string
	ForceHandlers      bool
	AnsibleVersion     string
	// Verbosity is the number of -v, which debug and ansible_verbosity read.
	Verbosity int

	User, Connection, PrivateKey, Password string
	Become                                 bool
	BecomeUser, BecomePassword             string
	KnownHosts, HostKeyChecking            string
	Timeout                                time.Duration
	// Ask puts a question to the user, such as whether to trust a host key. Without it, the answer is no.
	Ask func(question string, secret bool) (string, error)

	VaultPasswordFiles []string
	VaultPassword      string
	Kubeconfig         string
	Context            string

	// NoLookAhead makes each task look at the host for itself. The results are the same, only slower.
	NoLookAhead bool
}

func (o *Options) internal() project.Options {
	return project.Options{
		Options: task.Options{
			User: o.User, Connection: o.Connection, PrivateKey: o.PrivateKey, Password: o.Password,
			Become: o.Become, BecomeUser: o.BecomeUser, BecomePassword: o.BecomePassword,
			Kubeconfig: o.Kubeconfig, Context: o.Context, Diff: o.Diff, Verbosity: o.Verbosity,
		},
		Inventories: o.Inventories, Playbook: o.Playbook, ExtraVars: o.ExtraVars, Variables: ctyvalue.FromMap(o.Variables),
		Modules: allModules(o.Modules), Extensions: builtin.Extensions(), RolesPath: o.RolesPath,
		Limit: o.Limit, Shard: o.Shard, Tags: o.Tags, SkipTags: o.SkipTags,
		Check: o.Check, Prune: o.Prune, NoLookAhead: o.NoLookAhead, Forks: o.Forks, StartAtTask: o.StartAtTask, ForceHandlers: o.ForceHandlers,
		KnownHosts: o.KnownHosts, HostKeyChecking: o.HostKeyChecking, Timeout: o.Timeout, Ask: o.Ask,
		VaultPasswordFiles: o.VaultPasswordFiles, VaultPassword: o.VaultPassword, AnsibleVersion: o.AnsibleVersion,
	}
}
