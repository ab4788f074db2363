// Package eval turns definitions into values: lazily, strictly, with their declared types, and keeping track of secrets.
// Which definition a name has is for its Source to say.
package eval

import (
	"maps"
	"slices"
	"sync"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/lang/funcs"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/lang/jinja/filters"
	"github.com/runner/runner/internal/lang/pongo"
	"github.com/runner/runner/internal/secret"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/vault"
)

// Env is what all scopes of one run share.
type Env struct {
	Files   *source.Files
	Secrets *secret.Set
	// OnWarning, if set, hears of what evaluating finds doubtful, from any goroutine.
	OnWarning func(*source.Problem)
	// AfterEffect, if set, is called from any goroutine after each lookup that may have changed something.
	AfterEffect func()
	// Settings is ansible.cfg, and IgnoresInInventory says which more names in a folder of inventories are passed over.
	Settings           *config.Settings
	IgnoresInInventory func(name string) bool
	// Templating counts where no step in YAML has a dialect of its own.
	Templating jinja.Dialect

	vault      *vault.Keyring
	pongo      *pongo.Renderer
	jinja      *jinja.Renderer
	functions  map[string]value.Func
	extensions funcs.Extensions
	// constants holds the value of each list or map that has nothing in it to evaluate, by its *value.Node.
	constants sync.Map
	// yaml holds a yamlFile for each yamlKey.
	yaml sync.Map
}

// NewEnv returns an environment with no secrets yet, in which files opens vaults with keyring.
func NewEnv(files *source.Files, keyring *vault.Keyring) *Env {
	e := &Env{
		Files: files, Secrets: &secret.Set{}, vault: keyring,
		Settings: &config.Settings{}, IgnoresInInventory: func(string) bool { return false },
		pongo: &pongo.Renderer{Files: files}, jinja: jinja.New(), functions: funcs.Table(),
	}
	files.Vault, files.OnSecret = fileVault{keyring}, e.Secrets.Add
	return e
}

// Extend adds the functions that come with the modules. It belongs before anything is parsed.
func (e *Env) Extend(extensions funcs.Extensions) {
	e.extensions = extensions
	maps.Copy(e.functions, extensions.Functions)
}

type fileVault struct{ *vault.Keyring }

func (fileVault) IsEncrypted(data []byte) bool { return vault.IsEncrypted(data) }

// FunctionNames lists everything that an expression may call.
func (e *Env) FunctionNames() []string {
	return slices.Sorted(slices.Values(slices.AppendSeq(scopeFunctionNames(), maps.Keys(e.functions))))
}

// Source says what each name is defined as, for one host at one point of a playbook.
type Source interface {
	// Hostname is the host's inventory name.
	Hostname() string
	// Definition returns the definition that wins, or nil.
	Definition(name string) (*value.Node, error)
	// Declaration returns the variable block for name, or nil.
	Declaration(name string) *Variable
	// NamesWhere lists the wanted names among those that are defined.
	NamesWhere(wanted func(name string) bool) []string
	// Hosts and Other give hostvars. Other returns nil for an unknown host.
	Hosts() []string
	Other(host string) Source
	// Match returns the hosts of a pattern, or an unknown value.
	Match(patterns []string) (value.Value, error)
	// Dirs lists where to look for "templates" or "files".
	Dirs(kind string) []string
	// Locals is what a template reads as local.NAME.
	Locals() value.Vars
	// IsOffline says that evaluation must have no effect, such as running a command.
	IsOffline() bool
	// Stage holds what the hosts that take this step together share, or is nil.
	Stage() *Stage
	// UseImage hears of each call to image().
	UseImage(original, rewritten string)
	// IsAnsible says that the step was written in YAML, where every template is Jinja.
	IsAnsible() bool
	// Templating is the dialect of Jinja that the step has.
	Templating() jinja.Dialect
	// Volatile hears of a value that may be another in the real run, and CannotRun of a plug-in that we do not have.
	Volatile()
	CannotRun(source.Problems)
}

// UseOlderFilters is that of jinja.Renderer.
func (e *Env) UseOlderFilters(choose func() filters.Dialect) { e.jinja.UseOlderFilters(choose) }
