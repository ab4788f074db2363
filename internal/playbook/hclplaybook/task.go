package hclplaybook

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/lang/hclexpr"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/schema"
)

func (l *Loader) module(name string) *module.Module { return module.Named(l.Modules, name) }

// findModule looks among the user's own modules too. It gives nil after a mistake.
func (f *file) findModule(block *hclsyntax.Block, s *playbook.Step) *module.Module {
	m := f.module(block.Type)
	var err error
	if m == nil && f.Catalog != nil {
		playbookDirs := []string{s.Play.Dir, f.book.Dir}
		m, err = f.Catalog.ForHCL(block.Type, content.Search{Roots: append([]string{s.Dir}, playbookDirs...), PlaybookDirs: playbookDirs})
	}
	switch {
	case err != nil && !catalog.IsUnknown(err):
		f.Problems = append(f.Problems, source.At(position(block), err)...)
	case m == nil || len(block.Labels) > 0:
		f.unknownModule(block)
	default:
		return m
	}
	return nil
}

func (f *file) unknownModule(block *hclsyntax.Block) {
	var names []string
	for _, known := range f.Modules {
		names = append(names, known.Name)
	}
	written := strings.Join(append([]string{block.Type}, block.Labels...), " ")
	hint := cmp.Or(source.Suggest(block.Type, names), "runner doc lists the modules.")
	f.Errorf(block.DefRange(), fmt.Sprintf("Unknown module %q", written), "%s", hint)
}

func (f *file) task(block *hclsyntax.Block, parent *playbook.Step) *playbook.Step {
	body, t := block.Body, &playbook.Task{}
	expressions := map[string]*value.Expression{
		"loop": &t.Loop, "until": &t.Until, "retries": &t.Retries, "delay": &t.Delay, "changed_when": &t.ChangedWhen,
		"failed_when": &t.FailedWhen, "ignore_errors": &t.IgnoreErrors, "timeout": &t.Timeout, "check_mode": &t.CheckMode,
		"no_log":      &t.NoLog,
		"delegate_to": &t.DelegateTo, "delegate_facts": &t.DelegateFacts, "ignore_unreachable": &t.IgnoreUnreachable, "diff": &t.Diff,
		"async": &t.Async, "poll": &t.Poll, "any_errors_fatal": &t.AnyErrorsFatal,
	}
	s := f.step(playbook.TaskStep, block, parent)
	t.LoopControl = f.loopControl(body)
	s.Task = t
	for name, into := range expressions {
		*into = f.expression(body, name)
	}
	if f.flag(body, "run_once") {
		t.RunOnce = f.expression(body, "run_once")
	}
	if most := int(f.constant(body, "throttle", schema.Number()).AsFloat()); most > 0 {
		t.Throttle = eval.Constant(value.Int(most), s.Where)
	}
	if t.RunOnce != nil && s.Play.Free {
		f.Errorf(body.Attributes["run_once"].SrcRange, "run_once needs the linear strategy",
			`With "free", hosts do not wait for each other.`)
	}
	t.NotifyNames = f.names(body, "notify")
	if t.NotifyNames != nil {
		t.NotifyWhere = hclexpr.Position(body.Attributes["notify"].SrcRange)
	}
	t.Register = f.word(body, "register")
	if t.Register != "" {
		f.book.Runtime[t.Register] = true
		f.book.Defined[t.Register] = true
		if !hclsyntax.ValidIdentifier(t.Register) {
			f.Errorf(body.Attributes["register"].SrcRange, "register needs the name of a variable", "Use letters, digits and underscores.")
		}
	}
	if len(body.Blocks) != 1 {
		f.Errorf(block.DefRange(), "A task holds exactly one module block", "This one has %d. runner doc lists the modules.",
			len(body.Blocks))
	} else {
		f.moduleBlock(body.Blocks[0], s)
	}
	return s
}

func (f *file) moduleBlock(block *hclsyntax.Block, s *playbook.Step) {
	m := f.findModule(block, s)
	if m == nil {
		return
	}
	s.Module = m
	s.ModuleWhere = position(block)
	s.Args = map[string]*value.Node{}
	byDefault := f.defaultsOf(s)
	if byDefault != nil {
		s.WeakerArgs = []*value.Node{byDefault}
	}
	if m.RunsOnce {
		s.RunOnce = eval.Constant(value.Bool(true), s.Where)
	} else if m.Keeper != nil && f.including != nil {
		f.Errorf(block.DefRange(), fmt.Sprintf("%s cannot be in what is included", m.Name),
			"All that a role applies to a cluster must be known before the run. Use a role block, with when.")
	}
	f.noBlocks(block)
	misspelt := false
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		known := f.argument(s, block.Body.Attributes[name])
		if !known {
			misspelt = true
		}
	}
	if !misspelt {
		// Which of several arguments is null shows only once they are evaluated.
		given := func(name string) bool { return s.Args[name] != nil || byDefault != nil }
		literal := func(name string) bool {
			return s.Args[name] != nil && s.Args[name].Form == value.LiteralForm && !s.Args[name].IsNull()
		}
		f.Problems = append(f.Problems, m.CheckGiven(s.ModuleWhere, given, literal)...)
	}
}

func (f *file) argument(s *playbook.Step, attr *hclsyntax.Attribute) (known bool) {
	arg, declared := s.Module.Arg(attr.Name)
	problemsBefore := len(f.Problems)
	node := f.Node(attr.Expr)
	switch {
	case !declared && !s.Module.OpenArgs:
		var names []string
		for _, arg := range s.Module.Args {
			names = append(names, arg.Name)
		}
		f.Errorf(attr.NameRange, fmt.Sprintf("Unknown argument %q for %s", attr.Name, s.Module.Name), "%s",
			source.SuggestOrList(attr.Name, names))
		return false
	case !declared && s.Module.OpenResults:
	case !declared:
		f.book.Runtime[attr.Name] = true
		f.book.Defined[attr.Name] = true
	case s.Args[arg.Name] != nil:
		f.Errorf(attr.NameRange, fmt.Sprintf("%s is given twice", arg.Name), "%s are other names for it.",
			strings.Join(arg.Aliases, " and "))
	case node.Form != value.LiteralForm || f.Problems[problemsBefore:].Err() != nil:
	case arg.Octal && node.Value.IsNumber():
		f.Errorf(attr.SrcRange, "A mode needs quotes", `Write %s = "%04s".`, attr.Name, node.Value.Text())
	default:
		if arg.Secret {
			f.Env.Secrets.AddValue(node.Value)
		}
		_, err := arg.Convert(node.Value, node.Where)
		f.refuse(attr, err)
	}
	s.Args[arg.Name] = node
	return true
}
