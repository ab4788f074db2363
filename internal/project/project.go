// Package project is a playbook and an inventory, loaded. It puts the parts of the engine together: for the walk,
// for the run, and for the commands that only look.
package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/runner/runner"
	"github.com/runner/runner/internal/eval"
	"github.com/runner/runner/internal/execute"
	"github.com/runner/runner/internal/hclplaybook"
	"github.com/runner/runner/internal/inspect"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/task"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// Options says what to run and how. The fields are those of engine.Options.
type Options struct {
	task.Options
	Inventories, ExtraVars, RolesPath []string
	Playbook                          string
	Variables                         map[string]value.Value
	// Modules holds all modules. Of two with one name, the later counts.
	Modules []*module.Module

	Limit, Shard              string
	Tags, SkipTags            []string
	Check, Prune, NoLookAhead bool
	Forks                     int

	KnownHosts, HostKeyChecking string
	Timeout                     time.Duration
	Ask                         func(question string, secret bool) (string, error)

	VaultPasswordFiles []string
	VaultPassword      string

	// Files is optional, and not one of engine.Options. An editor gives a reader that sees its unsaved files.
	Files *source.Files
}

const (
	defaultForks   = 100
	defaultTimeout = 10 * time.Second
)

// Project runs once.
type Project struct {
	options   Options
	env       *eval.Env
	inventory *inventory.Inventory
	book      *playbook.Playbook
	extra     []value.Vars
	// limit is nil without -l.
	limit              map[string]bool
	shard              shard
	warnings           source.Problems
	strict, listUnread bool
	// preview is nil until the walk has found no mistake.
	preview  *inspect.Preview
	reviewer execute.Reviewer
}

// Load reads the inventory and the playbook, if one is named. Mistakes come back as a *Refusal.
func Load(ctx context.Context, options Options) (*Project, error) {
	options.Forks = cmp.Or(max(options.Forks, 0), defaultForks)
	options.Timeout = cmp.Or(max(options.Timeout, 0), defaultTimeout)
	keyring, err := vault.NewKeyring(ctx, options.VaultPassword, options.VaultPasswordFiles)
	p := &Project{options: options, env: eval.NewEnv(cmp.Or(options.Files, source.NewFiles(runner.Builtin())), keyring)}
	p.env.Secrets.Add(options.Password)
	p.env.Secrets.Add(options.BecomePassword)
	for _, password := range keyring.Passwords {
		p.env.Secrets.Add(password.Text)
	}
	if err := p.refuse(source.At(source.Position{}, errors.Join(err, p.checkOptions()))); err != nil {
		return nil, err
	}
	problems := p.read(ctx)
	if problems.Err() == nil {
		if p.book != nil {
			p.inventory.DeriveKubesprayGroups()
		}
		problems = append(problems, source.At(source.Line("-l", 0), p.applyLimit())...)
	}
	if err := p.refuse(problems); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) checkOptions() (err error) {
	p.shard, err = parseShard(p.options.Shard)
	if !slices.Contains([]string{"", "strict", "accept-new", "off"}, p.options.HostKeyChecking) {
		err = fmt.Errorf("unknown --host-key-checking %q. Choose strict, accept-new or off", p.options.HostKeyChecking)
	}
	return err
}

// read takes the playbook and the inventory side by side.
func (p *Project) read(ctx context.Context) source.Problems {
	var inBook, inInventory, inExtra source.Problems
	var reading sync.WaitGroup
	playbookDir := ""
	if name := p.options.Playbook; name != "" {
		playbookDir = source.Dir(name)
		loader := &hclplaybook.Loader{Env: p.env, Modules: p.options.Modules, RolesPath: p.options.RolesPath}
		reading.Go(func() { p.book, inBook = loader.Load(name) })
	}
	p.inventory, inInventory = inventory.Load(ctx, p.env, p.options.Inventories, playbookDir)
	p.extra, inExtra = inventory.ExtraVars(p.env, p.options.ExtraVars)
	p.extra = append(p.extra, value.Consts(p.options.Variables))
	reading.Wait()
	p.hideDeclared(p.book.Declared())
	return slices.Concat(inBook, inInventory, inExtra)
}
