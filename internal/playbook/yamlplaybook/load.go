// Package yamlplaybook is the front end for Ansible's YAML: it turns playbooks and roles into the checked tree, as
// ansible-core reads them. What an include names is read when a host reaches it, or earlier if its name is plain.
package yamlplaybook

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/ansible/config"
	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/ansible/release"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/jinja"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/dialect"
	"github.com/runner/runner/internal/playbook/keyword"
	"github.com/runner/runner/internal/playbook/loading"
	"github.com/runner/runner/internal/run/vars"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// IsPlaybook tells a playbook in YAML by its name.
func IsPlaybook(name string) bool {
	return hasYAMLExtension(strings.ToLower(name)) || NamesCollectionPlaybook(name)
}

func hasYAMLExtension(name string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".json"}, path.Ext(name))
}

// NamesCollectionPlaybook is true for a name such as namespace.collection.playbook, unless a file has it.
func NamesCollectionPlaybook(name string) bool {
	if _, isFullName := content.ParseName(name); !isFullName || path.Ext(name) == ".hcl" {
		return false
	}
	_, err := os.Stat(name)
	return err != nil
}

// Loader reads playbooks and roles. The tree that it gives calls it again for each include.
type Loader struct {
	Env       *eval.Env
	Catalog   *catalog.Catalog
	Modules   []*module.Module
	Settings  *config.Settings
	Release   *release.Chooser
	RolesPath []string
	// Inputs gives the inventory and -e, for the names that are evaluated while loading.
	Inputs func() vars.Inputs
	// Fallbacks holds the variables that count where nothing defines them.
	Fallbacks value.Vars

	state    *loading.State
	book     *playbook.Playbook
	content  *content.Index
	store    *vars.Store
	sizes    map[*value.Node]int
	keywords map[string][]string
	found    map[moduleKey]*module.Module
	// roots lists the folders of the playbooks and roles so far, and playbookDirs those of the playbooks alone.
	roots, playbookDirs []string
	// unique counts what may come out otherwise, or adds to the play, each time that a role is read.
	unique int
}

// Load reads a playbook. It returns all mistakes at once.
func (l *Loader) Load(ctx context.Context, name string, later ...string) (*playbook.Playbook, source.Problems) {
	defer l.Env.Files.Hold()()
	state := &loading.State{}
	return state.Load(ctx, l.Env.Files, name, "A play starts with - hosts: all.", func() {
		l.Join(state)
		l.book.FactsCached = l.Settings.FactsCached
		l.book.GathersOnce = l.Settings.SmartGathering
		l.book.MayLackHandlers = l.Settings.MayLackHandlers
		l.book.PatternsMustMatch = l.Settings.PatternsMustMatch
		l.warnOfCallbacks(l.content.ConfiguredDirs(content.Callback)...)
		for _, file := range append([]string{name}, later...) {
			l.Import(file, source.Position{})
		}
	})
}

// Join has the loader read for a playbook that is being loaded. It comes before any method but Load.
func (l *Loader) Join(state *loading.State) {
	l.state, l.book = state, state.Book
	l.content = l.Catalog.Content
	l.sizes = map[*value.Node]int{}
	l.keywords = map[string][]string{}
	l.found = map[moduleKey]*module.Module{}
}

// Import adds the plays of a file to the playbook. from is the place that names it.
func (l *Loader) Import(name string, from source.Position) { l.playbookFile(name, from, imported{}) }

// dialect is that of the steps of a playbook in dir.
func (l *Loader) dialect(dir string) dialect.Dialect {
	switch {
	case !l.Release.For(dir).HasOlderTemplating():
		return dialect.Ansible(jinja.Current)
	case l.Settings.NativeJinja:
		return dialect.Ansible(jinja.OlderNative)
	}
	return dialect.Ansible(jinja.Older)
}

func (l *Loader) errorf(where source.Position, summary, detail string, args ...any) {
	l.state.Add(source.Errorf(where, summary, detail, args...))
}

func (l *Loader) warn(where source.Position, summary, detail string) {
	l.state.Add(source.Warnf(where, summary, "%s", detail))
}

// read parses a file, and hands it to decode. from is the place that names it.
func (l *Loader) read(name string, from source.Position, decode func(*value.Node)) {
	node, problems := l.Env.ReadYAML(name)
	start := len(l.state.Problems)
	if l.take(node, from, problems) {
		decode(node)
	}
	if l.Env.Files.IsSecret(name) {
		all := l.state.Problems
		l.state.Problems = append(all[:start], all[start:].Conceal(name)...)
	}
}

// take counts a file towards the limits, and notes the names that it may read. It is false if the file is of no use.
func (l *Loader) take(node *value.Node, from source.Position, problems source.Problems) bool {
	if len(problems) > 0 {
		l.state.Add(source.At(from, problems)...)
	}
	if _, known := l.sizes[node]; !known {
		size := 0
		node.Walk(func(inner *value.Node) {
			size++
			for _, word := range source.Words(inner.Value.AsString()) {
				l.book.Mentioned[word] = true
			}
		})
		l.sizes[node] = size
	}
	l.state.YAMLValues += l.sizes[node]
	return problems.Err() == nil && !l.state.Stopped()
}

// static evaluates what is needed before there is a host, with the variables that a step has by now.
func (l *Loader) static(s *playbook.Step, node *value.Node) (value.Value, error) {
	if node.Form == value.LiteralForm {
		return node.Value, nil
	}
	l.unique++
	if l.store == nil {
		inputs := l.Inputs()
		inputs.Playbook = l.book
		l.store = vars.NewStore(inputs)
	}
	scope := l.Env.Scope(&vars.Resolver{Host: l.store.NoHost(), Step: s, Play: s.Play, Offline: true})
	v, err := scope.WithContext(l.state.Context()).Node(node)
	if err == nil && !v.IsWhollyKnown() {
		err = source.Errorf(node.Where, "This is needed before the run",
			"It cannot come from a prompt, or from a lookup that runs a command.")
	}
	return v, err
}

// staticText is static for a name. It is "" after a mistake.
func (l *Loader) staticText(s *playbook.Step, node *value.Node, what string) string {
	v, err := l.static(s, node)
	if value.IsUndefined(err) {
		err = fmt.Errorf("%s has an undefined variable. It is read before there is a host, so it sees only the variables of the play, "+
			"its roles and -e. %w", what, err)
	} else if err == nil && (!v.IsScalar() || v.Text() == "") {
		err = fmt.Errorf("%s must be a name, not %s", what, v.Shown())
	}
	if l.state.Refuse(node.Where, err) {
		return ""
	}
	return v.Text()
}

// keywordsOf lists the keywords that a place takes.
func (l *Loader) keywordsOf(place string) []string {
	if _, known := l.keywords[place]; !known {
		l.keywords[place] = keyword.YAML(place)
	}
	return l.keywords[place]
}

// isMapOf checks that a node is a map, and has only the keywords of a place and those in also.
func (l *Loader) isMapOf(node *value.Node, place string, also ...string) bool {
	if node.Form != value.MapForm {
		l.errorf(node.Where, fmt.Sprintf("A %s must be a map", place), "This is %s.", node.Raw().Describe())
		return false
	}
	for i, name := range node.KeyNames() {
		if known := l.keywordsOf(place); !slices.Contains(known, name) && !slices.Contains(also, name) {
			problem := source.Errorf(node.Items[i].Where, fmt.Sprintf("'%s' is not a valid attribute for a %s", name, place), "%s",
				keywordHint(name, known))
			problem.Warning = l.Settings.MayHaveInvalidKeywords && place != "play"
			l.state.Add(problem)
		}
	}
	return true
}

func keywordHint(name string, known []string) string {
	for _, k := range keyword.All() {
		if k.Name == name && slices.Contains(known, "loop") && slices.Contains(k.On, "block") {
			return "To give it to the included tasks, put it under apply, or on a block around the include."
		}
		if k.Name == name && k.YAML {
			return "It belongs on: " + strings.Join(k.On, ", ") + "."
		}
	}
	return source.Suggest(name, known)
}

// list returns the items of a list. Nothing counts as an empty one.
func (l *Loader) list(node *value.Node, what string) []*value.Node {
	if !node.IsNull() && node.Form != value.ListForm {
		l.errorf(node.Where, what+" must be a list", `This is %s. Start each item with "- ".`, node.Raw().Describe())
	}
	if node == nil || node.Form != value.ListForm {
		return nil
	}
	return node.Items
}
