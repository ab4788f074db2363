package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/modules"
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

const (
	defaultForks   = 100
	defaultTimeout = 10 * time.Second
)

func (r *Runner) checkOptions() (err error) {
	r.shard, err = parseShard(r.options.Shard)
	if !slices.Contains([]string{"", "strict", "accept-new", "off"}, r.options.HostKeyChecking) {
		err = fmt.Errorf("unknown --host-key-checking %q. Choose strict, accept-new or off", r.options.HostKeyChecking)
	}
	return err
}
