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
	"slices"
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

// Load reads the inventory and the playbook, if one is named. Mistakes come back as a *Refusal.
func Load(ctx context.Context, options Options) (*Runner, error) {
	options.Forks = cmp.Or(max(options.Forks, 0), defaultForks)
	options.Timeout = cmp.Or(max(options.Timeout, 0), defaultTimeout)
	keyring, err := vault.NewKeyring(ctx, options.VaultPassword, options.VaultPasswordFiles)
	r := &Runner{
		options: options, env: expr.NewEnv(source.NewFiles(runner.Builtin()), keyring),
		modules: append(modules.Builtin(), options.Modules...),
	}
	r.env.Secrets.Add(options.Password)
	r.env.Secrets.Add(options.BecomePassword)
	for _, password := range keyring.Passwords {
		r.env.Secrets.Add(password.Text)
	}
	r.skippedResult = value.Const(skipped("").value(nil))
	if err := r.refuse(source.At(hcl.Range{}, errors.Join(err, r.checkOptions()))); err != nil {
		return nil, err
	}
	problems := r.read(ctx)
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

// read takes the playbook and the inventory side by side.
func (r *Runner) read(ctx context.Context) source.Problems {
	var inBook, inInventory, inExtra source.Problems
	var reading sync.WaitGroup
	playbookDir := ""
	if name := r.options.Playbook; name != "" {
		playbookDir = source.Dir(name)
		loader := &playbook.Loader{Env: r.env, Modules: r.modules, RolesPath: r.options.RolesPath}
		reading.Go(func() { r.book, inBook = loader.Load(name) })
	}
	r.inventory, inInventory = inventory.Load(ctx, r.env, r.options.Inventories, playbookDir)
	r.extra, inExtra = inventory.ExtraVars(r.env, r.options.ExtraVars)
	r.extra = append(r.extra, constants(r.options.Variables))
	reading.Wait()
	r.hideDeclared(r.book.Declared())
	return slices.Concat(inBook, inInventory, inExtra)
}

func constants(values map[string]cty.Value) value.Vars {
	vars := make(value.Vars, len(values))
	for name, v := range values {
		vars[name] = value.Const(v)
	}
	return vars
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
	run.recap.Interrupted = ctx.Err() != nil
	run.recap.Duration = time.Since(run.started)
	run.emit(Event{Kind: RecapEvent, Recap: run.recap})
	return run.recap, nil
}
