// Package engine runs a playbook on an inventory and emits events. It is the public Go API:
//
//	r, err := engine.Load(ctx, engine.Options{Inventories: []string{"inventory"}, Playbook: "site.hcl"})
//	recap, err := r.Run(ctx, func(e engine.Event) { … })
//
// The engine knows no module and no role by name, and prints nothing.
package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/once"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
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

// Runner is a loaded playbook and inventory. It runs once.
type Runner struct {
	options   Options
	env       *expr.Env
	inventory *inventory.Inventory
	book      *playbook.Playbook
	modules   []*modules.Module
	extra     []value.Vars
	// limit is nil without -l.
	limit    map[string]bool
	shard    shard
	warnings source.Problems
	preview  *inspect.Preview
	dirs     once.Map[dirsKey, []string]
	// skippedResult is shared by the tasks of all roles that are skipped.
	skippedResult *value.Node
}

// Refusal is the mistakes that were found before anything was touched, each with its excerpt.
type Refusal struct{ text string }

func (r *Refusal) Error() string { return r.text }

func (r *Runner) describe(problems source.Problems) []string {
	const most = 50
	var texts []string
	for _, p := range problems.Unique() {
		if len(texts) == most {
			return append(texts, "There are more.\n")
		}
		texts = append(texts, r.env.Files.Describe(p, r.env.Secrets.Hide))
	}
	return texts
}

func (r *Runner) refuse(problems source.Problems) error {
	if problems.Err() == nil {
		r.warnings = append(r.warnings, problems...)
		return nil
	}
	return &Refusal{strings.Join(r.describe(slices.Concat(r.warnings, problems)), "\n")}
}

// Warnings returns what is doubtful but does not stop a run, so far.
func (r *Runner) Warnings() []string { return r.describe(r.warnings) }

// Load reads the inventory and the playbook, if one is named. Mistakes come back as a *Refusal.
func Load(ctx context.Context, options Options) (*Runner, error) {
	options.Forks, options.Timeout = cmp.Or(max(options.Forks, 0), defaultForks), cmp.Or(max(options.Timeout, 0), defaultTimeout)
	keyring, err := vault.NewKeyring(ctx, options.VaultPassword, options.VaultPasswordFiles)
	r := &Runner{options: options, env: expr.NewEnv(source.NewFiles(runner.Builtin()), keyring), modules: append(modules.Builtin(), options.Modules...)}
	for _, password := range append(keyring.Passwords, vault.Password{Text: options.Password}, vault.Password{Text: options.BecomePassword}) {
		r.env.Secrets.Add(password.Text)
	}
	r.skippedResult = value.Const(skipped("").value(nil))
	if err := r.refuse(source.At(hcl.Range{}, errors.Join(err, r.checkOptions()))); err != nil {
		return nil, err
	}
	var inBook, inInventory, inExtra source.Problems
	var reading sync.WaitGroup
	playbookDir := ""
	if options.Playbook != "" {
		playbookDir = source.Dir(options.Playbook)
		reading.Go(func() {
			r.book, inBook = (&playbook.Loader{Env: r.env, Modules: r.modules, RolesPath: options.RolesPath}).Load(options.Playbook)
		})
	}
	r.inventory, inInventory = inventory.Load(ctx, r.env, options.Inventories, playbookDir)
	r.extra, inExtra = inventory.ExtraVars(r.env, options.ExtraVars)
	r.extra = append(r.extra, constants(options.Variables))
	reading.Wait()
	r.hideDeclared(r.book.Declared())
	problems := slices.Concat(inBook, inInventory, inExtra)
	if problems.Err() == nil {
		if r.book != nil {
			r.inventory.DeriveKubesprayGroups()
		}
		problems = append(problems, source.At(source.Line("-l", 0), r.applyLimit())...)
	}
	if err := r.refuse(problems); err != nil {
		return nil, err
	}
	return r, nil
}

func constants(values map[string]cty.Value) value.Vars {
	vars := make(value.Vars, len(values))
	for name, v := range values {
		vars[name] = value.Const(v)
	}
	return vars
}

func (r *Runner) checkOptions() (err error) {
	if r.shard, err = parseShard(r.options.Shard); !slices.Contains([]string{"", "strict", "accept-new", "off"}, r.options.HostKeyChecking) {
		err = fmt.Errorf("unknown --host-key-checking %q. Choose strict, accept-new or off", r.options.HostKeyChecking)
	}
	return err
}

// hideDeclared registers secrets as they are written, so that even an excerpt or an unused value hides them.
func (r *Runner) hideDeclared(variables []*expr.Variable) {
	var sensitive []*expr.Variable
	for _, name := range passwordVariables() {
		sensitive = append(sensitive, &expr.Variable{Name: name, Sensitive: [][]string{nil}})
	}
	for _, declared := range variables {
		if len(declared.Sensitive) > 0 {
			if sensitive = append(sensitive, declared); declared.Default != nil {
				declared.Hide(declared.Default, r.env.Secrets)
			}
		}
	}
	byName := map[string][]*expr.Variable{}
	for _, declared := range sensitive {
		byName[declared.Name] = append(byName[declared.Name], declared)
	}
	hide := func(layer value.Vars) {
		for name, node := range layer {
			for _, declared := range byName[name] {
				declared.Hide(node, r.env.Secrets)
			}
			if node.Secret {
				node.Walk(r.hideFromVault)
			}
		}
	}
	r.inventory.EachLayer(hide)
	for _, layer := range r.extra {
		hide(layer)
	}
}

// hideFromVault leaves a short value until it is used, since "root" or "22" would be masked all over the output.
func (r *Runner) hideFromVault(node *value.Node) {
	const short = 5
	if node.Form == value.Literal && value.IsString(node.Value) && len(node.Value.AsString()) > short {
		r.env.Secrets.AddValue(node.Value)
	}
}

func (r *Runner) applyLimit() error {
	pattern := r.options.Limit
	if file, ok := strings.CutPrefix(pattern, "@"); ok {
		text, err := r.env.Files.Text(file)
		if err != nil {
			return err
		}
		pattern = strings.Join(strings.Fields(string(text)), ",")
	} else if pattern == "" {
		return nil
	}
	hosts, unknown, err := r.inventory.Match(pattern)
	if err != nil || len(hosts) == 0 {
		return cmp.Or(err, fmt.Errorf("the limit %q matches no host. %s", r.options.Limit, r.suggestHosts(unknown)))
	}
	for _, name := range unknown {
		r.warnings = append(r.warnings, source.Warnf(source.Line("-l", 0), fmt.Sprintf("%q in the limit matches no host", name), "%s", r.suggestHosts([]string{name})))
	}
	r.limit = make(map[string]bool, len(hosts))
	for _, name := range hosts {
		r.limit[name] = true
	}
	return nil
}

func (r *Runner) suggestHosts(unknown []string) string {
	for _, name := range unknown {
		if near := source.Suggest(name, append(r.inventory.GroupNames(), r.inventory.Hosts()...)); near != "" {
			return near
		}
	}
	return "To see the groups and hosts, run: runner inventory -i INVENTORY --graph"
}

// Run checks all that it can with no connection, and then runs the playbook. emit is called for one event at a time.
// The error is a *Refusal, in which case nothing was touched. Failures of tasks and hosts are in the recap.
func (r *Runner) Run(ctx context.Context, emit func(Event)) (*Recap, error) {
	if err := r.Validate(ctx); err != nil {
		return nil, err
	}
	run := r.newRun(emit)
	for _, warning := range r.Warnings() {
		run.emit(Event{Kind: WarningEvent, Msg: warning})
	}
	run.plays(ctx)
	run.close()
	run.recap.Interrupted, run.recap.Duration = ctx.Err() != nil, time.Since(run.started)
	run.emit(Event{Kind: RecapEvent, Recap: run.recap})
	return run.recap, nil
}
