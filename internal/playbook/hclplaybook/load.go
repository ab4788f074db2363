// Package hclplaybook is the front end for HCL: it turns playbooks and roles into the checked tree.
// It finds every mistake that needs no inventory.
package hclplaybook

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/loading"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Loader reads playbooks and roles.
type Loader struct {
	Env       *eval.Env
	Modules   []*module.Module
	RolesPath []string
	// Catalog finds the modules that are not among Modules. NewYAML makes the front end for YAML. Both are optional.
	Catalog *catalog.Catalog
	NewYAML func() *yamlplaybook.Loader
	// Given, if set, lists all that the inventory and -e give a variable. Built-in roles that are switched off are then left unread.
	Given func(name string) []*value.Node

	state    loading.State
	shortcut *shortcut
	// book is nil while only the variables of roles are read.
	book        *playbook.Playbook
	yamlLoader  *yamlplaybook.Loader
	parsedAhead map[string]parsing
	keywords    map[string][]string
	// defaults holds the module_defaults of the steps that have any.
	defaults map[*playbook.Step]*value.Node
	// including is set while the target of an include is read.
	including *playbook.Included
	// chain lists the files that are being read, from the outermost.
	chain     []string
	hooks     []hook
	imported  map[string]bool
	variables map[string]*playbook.Variables
	// namespaces holds the locals and types of each role, by its folder, and those of the playbook.
	namespaces map[string]*namespace
}

func (l *Loader) load(ctx context.Context, name string, later []string) (*playbook.Playbook, source.Problems) {
	return l.state.Load(ctx, l.Env.Files, name, `Add play "name" { hosts = "all" … }.`, func() {
		l.book = l.state.Book
		l.imported = map[string]bool{}
		l.book.Common = l.RoleVariables(source.BuiltinPrefix + "roles")
		for _, file := range append([]string{name}, later...) {
			l.playbookFile(file, source.Position{})
		}
		l.expandPhases()
	})
}

func (l *Loader) yaml() *yamlplaybook.Loader {
	l.barShortcut()
	if l.yamlLoader == nil {
		l.yamlLoader = l.NewYAML()
		l.yamlLoader.Join(&l.state)
	}
	return l.yamlLoader
}

// read parses a file and hands it to decode, unless it is already being read further up.
func (l *Loader) read(name string, from source.Position, names *namespace, decode func(*file, *hclsyntax.Body)) {
	if l.state.IsCycle(l.chain, name, from) {
		return
	}
	text, err := l.Env.Files.Text(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = l.explainMissing(name)
	}
	if l.state.Refuse(from, err) {
		return
	}
	// Any file costs something, and so do long comments and texts.
	l.state.HCLValues += value.Count(text, ",", "=", "{", "(") + len(text)/32 + 10
	if l.state.Stopped() {
		return
	}
	body, parser := l.parse(name, text)
	if body != nil {
		l.noteFile(name, text, body)
		l.chain = append(l.chain, name)
		parser.Locals = names.locals
		decode(&file{l, parser, source.Dir(name), names.types}, body)
		l.chain = l.chain[:len(l.chain)-1]
	}
	// Built-in files declare what they read, and their keys must not pass for variables.
	if l.book != nil && !source.IsBuiltin(name) {
		for _, mentioned := range parser.Mentions {
			l.book.Mentioned[mentioned] = true
		}
	}
	slices.SortStableFunc(parser.Problems, func(a, b *source.Problem) int { return a.Where.Line - b.Where.Line })
	if l.Env.Files.IsSecret(name) {
		parser.Problems = parser.Problems.Conceal(name)
	}
	l.state.Add(parser.Problems...)
}

// explainMissing suggests a built-in playbook of the same name, or else a file of a similar one.
func (l *Loader) explainMissing(name string) error {
	base := path.Base(strings.TrimPrefix(name, source.BuiltinPrefix))
	if _, err := l.Env.Files.Stat(source.BuiltinPrefix + base); err == nil && !source.IsBuiltin(name) {
		return fmt.Errorf("there is no file %q. For the built-in playbook, write builtin:%s", name, base)
	}
	_, err := l.Env.Files.Find([]string{source.Dir(name)}, base)
	return err
}

func (l *Loader) playbookFile(name string, from source.Position) {
	if yamlplaybook.IsPlaybook(name) && l.NewYAML != nil {
		l.yaml().Import(name, from)
		return
	}
	again := l.imported[name]
	l.imported[name] = true
	l.read(name, from, l.playbookNames(name), func(f *file, body *hclsyntax.Body) {
		stop := l.parseAhead(body, f.dir)
		defer stop()
		f.attributes(body, "a playbook")
		f.typeBlocks(body)
		for _, block := range body.Blocks {
			switch {
			case !f.isOneOf(block, "a playbook", "play", "hook", "variable", "locals", "type", "import") || l.state.Stopped():
			case block.Type == "play":
				f.play(block)
			case block.Type == "import":
				f.attributes(block.Body, "an import")
				l.playbookFile(source.Join(f.dir, block.Labels[0]), position(block))
			case again || block.Type == "type":
			case block.Type == "locals":
				f.locals(block)
			case block.Type == "hook":
				f.hook(name, block)
			default:
				f.variable(block, l.book.Variables)
			}
		}
	})
}
