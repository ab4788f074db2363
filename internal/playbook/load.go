package playbook

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/runner/runner/internal/expr"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules"
)

const (
	maxSteps     = 100_000
	maxFileChain = 50
)

// Loader reads playbooks and roles.
type Loader struct {
	Env       *expr.Env
	Modules   []*modules.Module
	RolesPath []string

	book     *Playbook
	problems source.Problems
	chain    []string
	// steps and values count what has been read so far, with a file counted each time that it is used.
	steps, values int
	hooks         []hook
	imported      map[string]bool
	variables     map[string]*Variables
}

// file is one HCL file being decoded.
type file struct {
	*Loader
	*expr.Parser
	text []byte
	dir  string
}

// Load reads a playbook. It returns all mistakes at once.
func (l *Loader) Load(name string) (*Playbook, source.Problems) {
	l.book = &Playbook{Dir: source.Dir(name), Variables: &Variables{}, Runtime: map[string]bool{}, Defined: map[string]bool{}}
	l.imported = map[string]bool{}
	l.book.Common = l.RoleVariables(source.BuiltinPrefix + "roles")
	l.playbookFile(name, hcl.Range{})
	l.expandPhases()
	if l.tooLarge() {
		return l.book, source.Problems{source.Errorf(source.Line(name, 1), "The playbook is too large",
			"The limit is %d steps and %d values, with imports and roles in place.", maxSteps, value.MaxValues)}
	}
	for _, play := range l.book.Plays {
		l.link(play)
	}
	if len(l.book.Plays) == 0 && l.problems.Err() == nil {
		l.problems = append(l.problems, source.Warnf(source.Line(name, 0), "The playbook has no play", `Add play "name" { hosts = "all" … }.`))
	}
	return l.book, l.problems.Unique()
}

func (l *Loader) tooLarge() bool { return l.steps > maxSteps || l.values > value.MaxValues }

// read parses a file and hands it to decode, unless it is already being read further up.
func (l *Loader) read(name string, from hcl.Range, decode func(*file, *hclsyntax.Body)) {
	if at := slices.Index(l.chain, name); at >= 0 || len(l.chain) > maxFileChain {
		l.problems = append(l.problems, source.Errorf(from, "Files include each other in a cycle, or too deeply", "%s", strings.Join(append(slices.Clone(l.chain[max(at, 0):]), name), " -> ")))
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
	body, parser := l.Env.Parse(name, text)
	if body != nil {
		l.chain = append(l.chain, name)
		decode(&file{l, parser, text, source.Dir(name)}, body)
		l.chain = l.chain[:len(l.chain)-1]
	}
	slices.SortStableFunc(parser.Problems, func(a, b *source.Problem) int { return a.Where.Start.Line - b.Where.Start.Line })
	l.problems = append(l.problems, parser.Problems...)
}

func (l *Loader) playbookFile(name string, from hcl.Range) {
	if ext := path.Ext(name); ext == ".yml" || ext == ".yaml" {
		l.problems = append(l.problems, source.Errorf(source.Line(name, 0), "Playbooks are written in HCL, not YAML",
			"Your inventory works as it is, but a playbook needs rewriting: see docs/from-ansible.md. For the built-in roles, run builtin:cluster.hcl."))
		return
	}
	again := l.imported[name]
	l.imported[name] = true
	l.read(name, from, func(f *file, body *hclsyntax.Body) {
		f.attributes(body, "a playbook")
		for _, block := range body.Blocks {
			switch {
			case !f.isOneOf(block, "a playbook", "play", "hook", "variable", "import") || l.tooLarge():
			case block.Type == "play":
				f.play(block)
			case block.Type == "import":
				f.attributes(block.Body, "an import")
				l.playbookFile(source.Join(f.dir, block.Labels[0]), block.DefRange())
			case again:
			case block.Type == "hook":
				f.hook(name, block)
			default:
				f.variable(block, l.book.Variables)
			}
		}
	})
}

// isOneOf checks a block's type and its label.
func (f *file) isOneOf(block *hclsyntax.Block, where string, types ...string) bool {
	labels := 1
	if slices.Contains([]string{"rescue", "always", "validation", "flush_handlers"}, block.Type) {
		labels = 0
	}
	switch {
	case !slices.Contains(types, block.Type):
		hint := source.SuggestOrList(block.Type, types)
		if f.module(block.Type) != nil {
			hint = fmt.Sprintf(`A module goes inside a task: task "name" { %s { … } }.`, block.Type)
		} else if block.Type == "vars" || block.Type == "environment" {
			hint = fmt.Sprintf("Write %s = { … }.", block.Type)
		}
		f.Errorf(block.TypeRange, fmt.Sprintf("Unknown block %q in %s", block.Type, where), "%s", hint)
	case len(block.Labels) != labels && (block.Type != "block" || len(block.Labels) > 1):
		f.Errorf(block.DefRange(), fmt.Sprintf("Wrong number of names for this %s", block.Type), "Write %s %s{ … }.", block.Type, strings.Repeat(`"name" `, labels))
	default:
		return true
	}
	return false
}

// attributes refuses all but the named ones.
func (f *file) attributes(body *hclsyntax.Body, where string, allowed ...string) {
	for name, attr := range body.Attributes {
		if !slices.Contains(allowed, name) {
			f.Errorf(attr.NameRange, fmt.Sprintf("Unknown attribute %q in %s", name, where), "%s", source.SuggestOrList(name, allowed))
		}
	}
}

func (f *file) expression(body *hclsyntax.Body, name string) hcl.Expression {
	if attr := body.Attributes[name]; attr != nil {
		return f.Expr(attr.Expr)
	}
	return nil
}

// constant returns an attribute that needs no variables, as the given type. It is null when absent or wrong.
func (f *file) constant(body *hclsyntax.Body, name string, ty cty.Type) modules.Args {
	attr := body.Attributes[name]
	if attr == nil {
		return nil
	}
	v, ok := f.Constant(attr)
	if !ok {
		return nil
	}
	v, err := convert(modules.Arg{Name: name, Type: ty}, v, &value.Node{File: attr.SrcRange.Filename, Line: attr.SrcRange.Start.Line})
	if f.Problems = append(f.Problems, source.At(attr.SrcRange, err)...); err != nil || v.IsNull() {
		return nil
	}
	return modules.Args{name: v}
}

func (f *file) word(body *hclsyntax.Body, name string) string {
	return f.constant(body, name, cty.String).String(name)
}
func (f *file) flag(body *hclsyntax.Body, name string) bool {
	return f.constant(body, name, cty.Bool).Bool(name)
}

func (f *file) names(body *hclsyntax.Body, name string) []string {
	return f.constant(body, name, cty.List(cty.String)).Strings(name)
}
