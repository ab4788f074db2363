package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/ansible/release"
	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/run/event"
	"github.com/runner/runner/internal/run/notes"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (p *Project) isAnsible() bool { return yamlplaybook.IsPlaybook(p.options.Playbook) }

// takeSettings fills in, from ansible.cfg and the environment, the options that no flag has set.
func (p *Project) takeSettings(ctx context.Context, files *source.Files) (problems source.Problems) {
	p.settings, problems = config.Load(files)
	problems = append(problems, p.takeSources()...)
	o, s := &p.options, p.settings
	o.User = cmp.Or(o.User, s.User)
	o.PrivateKey = cmp.Or(o.PrivateKey, s.PrivateKey)
	o.Connection = cmp.Or(o.Connection, s.Connection)
	o.Port = s.Port
	o.Interpreter = s.Interpreter
	o.SSHArgs = s.SSHArgs
	o.SSHCommonArgs = cmp.Or(o.SSHCommonArgs, s.SSHCommonArgs)
	o.SSHExtraArgs = cmp.Or(o.SSHExtraArgs, s.SSHExtraArgs)
	o.Become = o.Become || s.Become
	o.BecomeUser = cmp.Or(o.BecomeUser, s.BecomeUser)
	o.BecomeMethod = cmp.Or(o.BecomeMethod, s.BecomeMethod)
	o.BecomeExe = s.BecomeExe
	o.BecomeFlags = s.BecomeFlags
	o.Forks = cmp.Or(o.Forks, s.Forks)
	o.Timeout = cmp.Or(o.Timeout, time.Duration(s.Timeout)*time.Second)
	if s.SkipsHostKeys {
		o.HostKeyChecking = cmp.Or(o.HostKeyChecking, "off")
	}
	o.Diff = o.Diff || s.Diff
	o.ForceHandlers = o.ForceHandlers || s.ForceHandlers
	o.Tags = slices.Concat(s.Tags, o.Tags)
	o.SkipTags = slices.Concat(s.SkipTags, o.SkipTags)
	return append(problems, source.At(source.Line(s.File, 0), errors.Join(
		p.password(ctx, &o.Password, s.PasswordFile, s.AskPass, "SSH password: "),
		p.password(ctx, &o.BecomePassword, s.BecomePasswordFile, s.AskBecomePass, "sudo password: "),
		p.password(ctx, &o.VaultPassword, "", s.AskVaultPass, "Vault password: ")))...)
}

// takeInventorySettings is takeSettings where nothing will run, so that a setting that runner lacks is only a warning.
func (p *Project) takeInventorySettings(files *source.Files) (problems source.Problems) {
	settings, found := config.Load(files)
	p.settings = settings
	for _, problem := range found {
		if !problem.Warning {
			problem.Warning = true
			problems = append(problems, problem)
		}
	}
	if len(p.options.Inventories)+len(settings.Inventory) == 0 {
		return source.Problems{source.Errorf(source.Position{}, "No inventory was given", "Add -i with a file or a folder.")}
	}
	return append(problems, p.takeSources()...)
}

// takeSources fills in the inventory, and the passwords of its vaults.
func (p *Project) takeSources() source.Problems {
	o, s := &p.options, p.settings
	for _, file := range s.VaultPasswordFiles {
		if !slices.Contains(o.VaultPasswordFiles, file) {
			o.VaultPasswordFiles = append(slices.Clip(o.VaultPasswordFiles), file)
		}
	}
	if len(o.Inventories) > 0 {
		return nil
	}
	o.Inventories = s.Inventory
	p.mayLackInventory = !s.InventoryMustExist
	return p.missingSources()
}

// inventorySources leaves out those that the settings name, and that are not there yet.
func (p *Project) inventorySources() []string {
	return slices.DeleteFunc(slices.Clone(p.options.Inventories), func(name string) bool {
		_, err := os.Stat(name)
		return p.mayLackInventory && errors.Is(err, fs.ErrNotExist)
	})
}

func (p *Project) missingSources() (problems source.Problems) {
	present := p.inventorySources()
	for _, name := range p.options.Inventories {
		if !slices.Contains(present, name) {
			problems = append(problems, source.Warnf(p.settings.Where(), "The inventory "+name+" is not there", "It is passed over."))
		}
	}
	return problems
}

// shareSettings gives the settings to whatever evaluates or reads an inventory.
func (p *Project) shareSettings() {
	if p.settings == nil {
		return
	}
	p.env.Settings = p.settings
	p.env.IgnoresInInventory = func(name string) bool {
		// Before 2.19, this extension was among those that are passed over by default.
		isINIByDefault := filepath.Ext(name) == ".ini" && p.settings.IgnoredExtensions == nil
		// With neither a playbook nor an ansible.cfg, the inventory may well be one for HCL.
		isForAnsible := p.isAnsible() || p.settings.File != ""
		if isINIByDefault && isForAnsible && p.release.For(p.release.PlaybookDir).HasOlderTemplating() {
			return true
		}
		return p.settings.IgnoresInInventory(name)
	}
}

// password gets one that no flag has given: from a file, from a program, or by asking.
func (p *Project) password(ctx context.Context, into *string, file string, ask bool, question string) (err error) {
	var text []byte
	switch {
	case *into != "":
		return nil
	case ask && p.options.Ask != nil:
		*into, err = p.options.Ask(question, true)
		return err
	case file != "" && source.IsProgram(file):
		text, err = source.RunProgram(ctx, os.Stderr, file)
	case file != "":
		text, err = os.ReadFile(file)
	}
	*into = strings.Trim(string(text), "\r\n")
	return err
}

// newCatalog finds the user's content where the settings say. A playbook in HCL takes nothing else from them.
func (p *Project) newCatalog(files *source.Files) *catalog.Catalog {
	settings := sync.OnceValue(func() *config.Settings {
		if p.settings != nil {
			return p.settings
		}
		all, _ := config.Load(files.Sibling())
		return &config.Settings{
			RolesPath: all.RolesPath, CollectionsPath: all.CollectionsPath, ModuleUtils: all.ModuleUtils, Plugins: all.Plugins,
			VarsEnabled: all.VarsEnabled,
		}
	})
	return catalog.New(p.options.Modules, files, settings)
}

// newChooser prepares the choice of the Ansible to follow. Steps in HCL follow only the flag, so that no other machine changes them.
func (p *Project) newChooser() error {
	p.release = &release.Chooser{Files: p.env.Files, PlaybookDir: source.Dir(p.options.Playbook), Installed: p.installedAnsible}
	p.env.UseOlderFilters(p.olderFilters)
	if p.options.AnsibleVersion == "" {
		return nil
	}
	version, err := release.Parse(p.options.AnsibleVersion)
	if err != nil {
		return fmt.Errorf("invalid --ansible-version: %w", err)
	}
	p.release.Flag = &version
	if version.HasOlderTemplating() {
		p.env.Templating = jinja.Older
	}
	return nil
}

func (p *Project) olderFilters() filters.Dialect {
	version := p.release.Flag
	if choice, _ := p.release.Made(); choice != nil {
		version = &choice.Version
	}
	if version != nil && version.IsOldest() {
		return filters.OldestAnsible
	}
	return filters.OlderAnsible
}

func (p *Project) installedAnsible() string {
	if dir := os.Getenv(content.CoreVariable); dir != "" {
		return release.InFolder(dir)
	}
	return release.OnPath(func() string {
		core, err := p.catalog.Content.Core()
		if err != nil {
			return ""
		}
		return release.InFolder(core.Dir)
	})
}

// Following says which Ansible the playbook follows, and why. It is "" for one with no YAML in it.
func (p *Project) Following() string {
	if choice, _ := p.release.Made(); choice != nil {
		return choice.Sentence()
	}
	return ""
}

func (p *Project) sayRelease(log *event.Log) {
	if sentence := p.Following(); sentence != "" {
		log.Emit(event.Event{Kind: event.Notice, Msg: sentence})
	}
}

// yamlLoader is the front end for YAML. inputsRead waits until the inventory and -e are there.
func (p *Project) yamlLoader(inputsRead func()) *yamlplaybook.Loader {
	sources := notes.NewOrigin(p.options.Inventories, "").Inventory
	fallbacks := map[string]value.Value{
		"ansible_connection":        value.String(cmp.Or(p.options.Connection, "ssh")),
		"ansible_inventory_sources": value.Strings(sources.Absolute),
	}
	python := sync.OnceValue(content.ControllerPython)
	definitions := value.Consts(fallbacks)
	definitions["ansible_playbook_python"] = eval.Func{Do: func(*eval.Scope) (value.Value, error) {
		return value.String(python()), nil
	}}.Node()
	return &yamlplaybook.Loader{
		Env: p.env, Catalog: p.catalog, Modules: p.options.Modules, Settings: p.catalog.Content.Settings(), RolesPath: p.options.RolesPath,
		Fallbacks: definitions, Release: p.release,
		Inputs: func() vars.Inputs { inputsRead(); return p.inputs() },
	}
}

// readBeside reads the inventory once more for each other folder that has plays in YAML, if that or the playbook's has variables.
func (p *Project) readBeside(ctx context.Context) (problems source.Problems) {
	hasVariables := func(dir string) bool {
		_, errGroups := os.Stat(filepath.Join(dir, "group_vars"))
		_, errHosts := os.Stat(filepath.Join(dir, "host_vars"))
		return errGroups == nil || errHosts == nil
	}
	p.beside = map[string]*inventory.Inventory{}
	for _, play := range p.book.Plays {
		isNewFolder := play.Dialect.Values.Jinja && play.Dir != p.book.Dir && p.beside[play.Dir] == nil
		if isNewFolder && (hasVariables(play.Dir) || hasVariables(p.book.Dir)) {
			hosts, err := p.loadAgain(ctx, inventory.Options{PlaybookDir: play.Dir})
			p.beside[play.Dir] = hosts
			problems = append(problems, source.At(play.Where, err)...)
		}
	}
	return problems
}

// reloadInventory is for refresh_inventory.
func (p *Project) reloadInventory(ctx context.Context, playbookDir string) (*inventory.Inventory, error) {
	return p.loadAgain(ctx, inventory.Options{PlaybookDir: playbookDir, Refresh: true})
}

func (p *Project) loadAgain(ctx context.Context, options inventory.Options) (*inventory.Inventory, error) {
	options.Plugins = p.catalog.Plugins
	hosts, problems := inventory.Load(ctx, p.env, p.inventorySources(), options)
	problems = append(problems, p.addPluginVars(hosts)...)
	if problems.Err() == nil && !p.isAnsible() {
		hosts.DeriveKubesprayGroups()
	}
	return hosts, problems.Err()
}
