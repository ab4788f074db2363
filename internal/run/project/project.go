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
	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/ansible/release"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/hclplaybook"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/run/execute"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/run/task"
	"github.com/runner/runner/internal/source"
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
	// Extensions holds the functions that come with them.
	Extensions funcs.Extensions

	Limit, Shard              string
	Tags, SkipTags            []string
	Check, Prune, NoLookAhead bool
	Forks                     int
	StartAtTask               string
	ForceHandlers             bool
	// AnsibleVersion is the ansible-core to follow, as X.Y or X.Y.Z.
	AnsibleVersion string

	KnownHosts, HostKeyChecking string
	Timeout                     time.Duration
	Ask                         func(question string, secret bool) (string, error)

	VaultPasswordFiles []string
	VaultPassword      string

	// LaterPlaybooks run after Playbook, as if one file imported them all. Confirm is for --step.
	// TypedVaultPasswords are the answers to --vault-id LABEL@prompt. None of them is one of engine.Options.
	LaterPlaybooks      []string
	Confirm             func(task string) bool
	TypedVaultPasswords []vault.Password

	// InventoryOnly is for a command that shows the inventory with no playbook, as ansible-inventory does, and so reads ansible.cfg.
	// It is not one of engine.Options.
	InventoryOnly bool
	// FlushCache forgets the cached facts of the hosts that the limit selects. It is not one of engine.Options.
	FlushCache bool

	// Files is optional, and not one of engine.Options. An editor gives a reader that sees its unsaved files.
	Files *source.Files
	// OnlyWhatRuns lets the built-in roles that are switched off be left unread. It is not one of engine.Options.
	OnlyWhatRuns bool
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
	catalog  *catalog.Catalog
	release  *release.Chooser
	// settings is nil for a playbook in HCL. needsFacts says that the walk could not tell whether all of it can run.
	settings                 *config.Settings
	needsFacts, mayBeRefused bool
	// mayLackInventory says that the sources are those of the settings, which need not exist yet.
	mayLackInventory bool
	// beside holds the inventory as imported playbooks see it, by their folder.
	beside map[string]*inventory.Inventory
}

// Load reads the inventory and the playbook, if one is named. Mistakes come back as a *Refusal.
func Load(ctx context.Context, options Options) (*Project, error) {
	p, files := &Project{options: options}, cmp.Or(options.Files, source.NewFiles(runner.Builtin()))
	var inSettings source.Problems
	if p.isAnsible() {
		inSettings = p.takeSettings(ctx, files)
	} else if options.InventoryOnly {
		inSettings = p.takeInventorySettings(files)
	}
	p.catalog = p.newCatalog(files)
	p.catalog.Plugins.During(ctx)
	p.findCollectionPlaybook()
	o := &p.options
	o.Forks = cmp.Or(max(o.Forks, 0), defaultForks)
	o.HasTimeout = o.Timeout > 0
	if !o.HasTimeout {
		o.Timeout = defaultTimeout
	}
	keyring, err := vault.NewKeyring(ctx, o.VaultPassword, o.VaultPasswordFiles, o.TypedVaultPasswords...)
	p.env = eval.NewEnv(files, keyring)
	p.env.Extend(o.Extensions)
	p.usePlugins(keyring)
	p.shareSettings()
	p.env.Secrets.Add(o.Password)
	p.env.Secrets.Add(o.BecomePassword)
	for _, password := range keyring.Passwords {
		p.env.Secrets.Add(password.Text)
	}
	if err := p.refuse(source.At(source.Position{}, errors.Join(err, p.checkOptions(), p.newChooser()))); err != nil {
		return nil, err
	}
	problems := slices.Concat(inSettings, p.read(ctx))
	if problems.Err() != nil && p.book != nil {
		problems = append(problems, p.writtenUnsupported()...)
	} else if problems.Err() == nil {
		if p.book != nil && !p.isAnsible() {
			p.inventory.DeriveKubesprayGroups()
		}
		problems = append(problems, source.At(source.Line("-l", 0), p.applyLimit())...)
	}
	if err := p.refuse(problems); err != nil {
		p.Close()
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
	var reading, inputs sync.WaitGroup
	inputs.Add(1)
	playbookDir := ""
	if name := p.options.Playbook; name != "" {
		playbookDir = source.Dir(name)
		yaml := func() *yamlplaybook.Loader { return p.yamlLoader(inputs.Wait) }
		load := (&hclplaybook.Loader{Env: p.env, Modules: p.options.Modules, Catalog: p.catalog, RolesPath: p.options.RolesPath,
			NewYAML: yaml, Given: p.givenValues(inputs.Wait)}).Load
		if p.isAnsible() {
			load = yaml().Load
		}
		reading.Go(func() { p.book, inBook = load(ctx, name, p.options.LaterPlaybooks...) })
	}
	p.inventory, inInventory = inventory.Load(ctx, p.env, p.inventorySources(),
		inventory.Options{PlaybookDir: playbookDir, Plugins: p.catalog.Plugins})
	p.extra, inExtra = inventory.ExtraVars(p.env, p.options.ExtraVars)
	p.extra = append(p.extra, value.Consts(p.options.Variables))
	inputs.Done()
	reading.Wait()
	if p.book != nil {
		p.admitLatePlugins()
	}
	inInventory = append(inInventory, p.addPluginVars(p.inventory)...)
	if p.book != nil && inInventory.Err() == nil {
		inInventory = append(inInventory, p.readBeside(ctx)...)
	}
	p.hideDeclared(p.book.Declared())
	_, ofRelease := p.release.Made()
	return slices.Concat(ofRelease, inBook, inInventory, inExtra)
}

// findCollectionPlaybook replaces a name such as namespace.collection.playbook by its file.
func (p *Project) findCollectionPlaybook() {
	if !yamlplaybook.NamesCollectionPlaybook(p.options.Playbook) {
		return
	}
	if file := p.catalog.Content.Playbook(p.options.Playbook, content.Search{PlaybookDirs: []string{"."}}); file != "" {
		p.options.Playbook = file
	}
}
