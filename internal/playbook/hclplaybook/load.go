// Package hclplaybook is the front end for HCL: it turns playbooks and roles into the checked tree.
// It finds every mistake that needs no inventory.
package hclplaybook

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const (
	maxSteps     = 100_000
	maxFileChain = 50
)

// Loader reads playbooks and roles.
type Loader struct {
	Env       *eval.Env
	Modules   []*module.Module
	RolesPath []string
	// Catalog finds the modules that are not among Modules, and YAML gives the front end for what is written in that. Both are optional.
	Catalog *catalog.Catalog
	YAML    func() *yamlplaybook.Loader

	usedYAML    bool
	parsedAhead map[string]parsing
	keywords    map[string][]string
	// defaults holds the module_defaults of the steps that have any.
	defaults map[*playbook.Step]*value.Node
	// including is set, and mu held, while the target of an include is read. plainIncludes holds the targets that are written out.
	mu            sync.Mutex
	including     *playbook.Included
	plainIncludes []plainInclude
	book          *playbook.Playbook
	problems      source.Problems
	chain         []string
	// steps and values count what has been read so far, with a file counted each time that it is used.
	steps, values int
	hooks         []hook
	imported      map[string]bool
	variables     map[string]*playbook.Variables
	// namespaces holds the locals and types of each role, by its folder, and those of the playbook.
	namespaces map[string]*namespace
}

// Load reads a playbook. It returns all mistakes at once.
func (l *Loader) Load(name string) (*playbook.Playbook, source.Problems) {
	l.book, l.imported = playbook.New(source.Dir(name)), map[string]bool{}
	l.book.Common = l.RoleVariables(source.BuiltinPrefix + "roles")
	l.playbookFile(name, source.Position{})
	l.expandPhases()
	if l.tooLarge() {
		return l.book, source.Problems{source.Errorf(source.Line(name, 1), "The playbook is too large",
			"The limit is %d steps and %d values, with imports and roles in place.", maxSteps, value.MaxValues)}
	}
	for _, play := range l.book.Plays {
		l.problems = append(l.problems, play.Link()...)
	}
	l.readPlainIncludes()
	if l.usedYAML {
		l.YAML().Survey()
	}
	if len(l.book.Plays) == 0 && l.problems.Err() == nil {
		l.problems = append(l.problems,
			source.Warnf(source.Line(name, 0), "The playbook has no play", `Add play "name" { hosts = "all" … }.`))
	}
	return l.book, l.problems.Unique()
}

func (l *Loader) yaml() *yamlplaybook.Loader {
	l.usedYAML = true
	return l.YAML()
}

func (l *Loader) tooLarge() bool { return l.steps > maxSteps || l.values > value.MaxValues }

// read parses a file and hands it to decode, unless it is already being read further up.
func (l *Loader) read(name string, from source.Position, names *namespace, decode func(*file, *hclsyntax.Body)) {
	if at := slices.Index(l.chain, name); at >= 0 || len(l.chain) > maxFileChain {
		l.problems = append(l.problems, source.Errorf(from, "Files include each other in a cycle, or too deeply",
			"%s", strings.Join(append(slices.Clone(l.chain[max(at, 0):]), name), " -> ")))
		return
	}
	text, err := l.Env.Files.Text(name)
	if errors.Is(err, fs.ErrNotExist) {
		_, err = l.Env.Files.Find([]string{source.Dir(name)}, path.Base(strings.TrimPrefix(name, source.BuiltinPrefix)))
		if _, missing := l.Env.Files.Stat(source.BuiltinPrefix + path.Base(name)); missing == nil && !source.IsBuiltin(name) {
			err = fmt.Errorf("there is no file %q. For the built-in playbook, write builtin:%s", name, path.Base(name))
		}
	}
	if err != nil {
		l.problems = append(l.problems, source.At(from, err)...)
		return
	}
	// Any file costs something, and so do long comments and texts.
	l.values += value.Count(text, ",", "=", "{", "(") + len(text)/32 + 10
	if l.tooLarge() {
		return
	}
	body, parser := l.parse(name, text)
	if body != nil {
		l.chain = append(l.chain, name)
		parser.Locals = names.locals
		decode(&file{l, parser, source.Dir(name), names.types}, body)
		l.chain = l.chain[:len(l.chain)-1]
	}
	// Built-in files declare what they read, and their keys must not pass for variables.
	for i := 0; i < len(parser.Mentions) && l.book != nil && !source.IsBuiltin(name); i++ {
		l.book.Mentioned[parser.Mentions[i]] = true
	}
	slices.SortStableFunc(parser.Problems, func(a, b *source.Problem) int { return a.Where.Line - b.Where.Line })
	if l.Env.Files.IsSecret(name) {
		parser.Problems = parser.Problems.Conceal(name)
	}
	l.problems = append(l.problems, parser.Problems...)
}

func (l *Loader) playbookFile(name string, from source.Position) {
	if yamlplaybook.IsPlaybook(name) && l.YAML != nil {
		l.problems = append(l.problems, l.yaml().Import(l.book, name, from)...)
		return
	}
	again := l.imported[name]
	l.imported[name] = true
	l.read(name, from, l.playbookNames(name), func(f *file, body *hclsyntax.Body) {
		defer l.parseAhead(body)()
		f.attributes(body, "a playbook")
		f.typeBlocks(body)
		for _, block := range body.Blocks {
			switch {
			case !f.isOneOf(block, "a playbook", "play", "hook", "variable", "locals", "type", "import") || l.tooLarge():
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
