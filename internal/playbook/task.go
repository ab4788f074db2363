package playbook

import (
	"cmp"
	"fmt"
	"maps"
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

func (l *Loader) module(name string) *modules.Module {
	for _, m := range slices.Backward(l.Modules) {
		if m.Name == name {
			return m
		}
	}
	return nil
}

func (f *file) task(block *hclsyntax.Block, parent *Step, also ...string) *Step {
	body, t := block.Body, &Task{}
	expressions := map[string]*hcl.Expression{
		"loop": &t.Loop, "until": &t.Until, "retries": &t.Retries, "delay": &t.Delay, "changed_when": &t.ChangedWhen, "failed_when": &t.FailedWhen,
		"ignore_errors": &t.IgnoreErrors, "timeout": &t.Timeout, "check_mode": &t.CheckMode, "no_log": &t.NoLog, "delegate_to": &t.DelegateTo,
	}
	s := f.step(TaskStep, block, parent, slices.AppendSeq(append(also, "when", "register", "notify", "run_once", "throttle"), maps.Keys(expressions))...)
	s.Task = t
	for name, into := range expressions {
		*into = f.expression(body, name)
	}
	t.RunOnce, t.Listen, t.Throttle = f.flag(body, "run_once"), f.names(body, "listen"), f.constant(body, "throttle", cty.Number).Int("throttle")
	if t.RunOnce && s.Play.Free {
		f.Errorf(body.Attributes["run_once"].SrcRange, "run_once needs the linear strategy", `With "free", hosts do not wait for each other.`)
	}
	if t.notifyNames = f.names(body, "notify"); t.notifyNames != nil {
		t.notifyRange = body.Attributes["notify"].SrcRange
	}
	if t.Register = f.word(body, "register"); t.Register != "" {
		if f.book.Runtime[t.Register], f.book.Defined[t.Register] = true, true; !hclsyntax.ValidIdentifier(t.Register) {
			f.Errorf(body.Attributes["register"].SrcRange, "register needs the name of a variable", "Use letters, digits and underscores.")
		}
	}
	if len(body.Blocks) != 1 {
		f.Errorf(block.DefRange(), "A task holds exactly one module block", "This one has %d. runner doc lists the modules.", len(body.Blocks))
	} else {
		f.moduleBlock(body.Blocks[0], s)
	}
	return s
}

func (f *file) moduleBlock(block *hclsyntax.Block, s *Step) {
	m := f.module(block.Type)
	if m == nil || len(block.Labels) > 0 {
		var names []string
		for _, known := range f.Modules {
			names = append(names, known.Name)
		}
		hint := source.Suggest(block.Type, names)
		if ours, ok := map[string]string{"apt": "package", "dnf": "package", "yum": "package", "apk": "package", "systemd": "service", "k8s": "kube", "raw": "shell"}[block.Type]; ok {
			hint = fmt.Sprintf("Did you mean %q?", ours)
		}
		f.Errorf(block.DefRange(), fmt.Sprintf("Unknown module %q", strings.Join(append([]string{block.Type}, block.Labels...), " ")), "%s", cmp.Or(hint, "runner doc lists the modules."))
		return
	}
	s.Module, s.ModuleRange, s.Args = m, block.DefRange(), map[string]*value.Node{}
	if s.Role != nil && m.Keeper != nil && !slices.Contains(s.Role.Keepers, m.Keeper) {
		s.Role.Keepers = append(s.Role.Keepers, m.Keeper)
	}
	f.noBlocks(block)
	misspelt := false
	for _, name := range slices.Sorted(maps.Keys(block.Body.Attributes)) {
		misspelt = !f.argument(s, block.Body.Attributes[name]) || misspelt
	}
	if !misspelt {
		// Which of several arguments is null shows only once they are evaluated.
		given := func(name string) bool { return s.Args[name] != nil }
		literal := func(name string) bool {
			return given(name) && s.Args[name].Form == value.Literal && !s.Args[name].IsNull()
		}
		f.Problems = append(f.Problems, checkGiven(s, given, literal)...)
	}
}

func declaration(m *modules.Module, name string) (modules.Arg, bool) {
	for _, arg := range m.Args {
		if arg.Name == name || slices.Contains(arg.Aliases, name) {
			return arg, true
		}
	}
	return modules.Arg{Name: name, Type: cty.DynamicPseudoType}, false
}

func (f *file) argument(s *Step, attr *hclsyntax.Attribute) (known bool) {
	arg, declared := declaration(s.Module, attr.Name)
	node := f.Node(attr.Expr)
	switch {
	case !declared && !s.Module.OpenArgs:
		var names []string
		for _, arg := range s.Module.Args {
			names = append(names, arg.Name)
		}
		f.Errorf(attr.NameRange, fmt.Sprintf("Unknown argument %q for %s", attr.Name, s.Module.Name), "%s", source.SuggestOrList(attr.Name, names))
		return false
	case !declared:
		f.book.Runtime[attr.Name], f.book.Defined[attr.Name] = true, true
	case s.Args[arg.Name] != nil:
		f.Errorf(attr.NameRange, fmt.Sprintf("%s is given twice", arg.Name), "%s are other names for it.", strings.Join(arg.Aliases, " and "))
	case node.Form != value.Literal:
	case strings.HasSuffix(arg.Name, "mode") && node.Value.Type() == cty.Number:
		f.Errorf(attr.SrcRange, "A mode needs quotes", `Write %s = "%04s".`, attr.Name, value.Text(node.Value))
	default:
		if arg.Secret {
			f.Env.Secrets.AddValue(node.Value)
		}
		_, err := convert(arg, node.Value, node)
		f.Problems = append(f.Problems, source.At(attr.SrcRange, err)...)
	}
	s.Args[arg.Name] = node
	return true
}

func checkGiven(s *Step, maybe, surely func(string) bool) (problems source.Problems) {
	for _, arg := range s.Module.Args {
		if arg.Required && !maybe(arg.Name) {
			problems = append(problems, source.Errorf(s.ModuleRange, fmt.Sprintf("%s needs the argument %q", s.Module.Name, arg.Name), "%s", arg.Doc))
		}
	}
	if oneOf := s.Module.OneOf; len(oneOf) > 0 {
		if first := slices.IndexFunc(oneOf, surely); !slices.ContainsFunc(oneOf, maybe) || slices.ContainsFunc(oneOf[first+1:], surely) {
			problems = append(problems, source.Errorf(s.ModuleRange, fmt.Sprintf("%s needs exactly one of: %s", s.Module.Name, strings.Join(oneOf, ", ")), ""))
		}
	}
	return problems
}

// convert brings a value to an argument's type, and checks it.
func convert(arg modules.Arg, v cty.Value, node *value.Node) (cty.Value, error) {
	if v.IsNull() || !v.IsKnown() {
		return v, nil
	}
	if arg.Type.IsListType() && v.Type().IsPrimitiveType() {
		v = cty.TupleVal([]cty.Value{v})
	}
	v, err := expr.Conform(v, arg.Type, nil, arg.Name, node)
	switch {
	case err != nil || !v.IsWhollyKnown():
		return v, err
	case len(arg.Choices) > 0 && !slices.Contains(arg.Choices, value.Text(v)):
		return v, source.Errorf(node.Range(), fmt.Sprintf("Unknown %s %s", arg.Name, value.JSON(v)), "%s", source.SuggestOrList(value.Text(v), arg.Choices))
	case arg.Check != nil:
		if err := arg.Check(v); err != nil {
			return v, source.Errorf(node.Range(), "Invalid value for "+arg.Name, "%v.", err)
		}
	}
	return v, nil
}

// EvalArgs evaluates a task's arguments. One that is null counts as not given.
func (s *Step) EvalArgs(scope *expr.Scope, hide func(cty.Value)) (modules.Args, error) {
	args := make(modules.Args, len(s.Module.Args))
	var problems source.Problems
	for name, node := range s.Args {
		arg, declared := declaration(s.Module, name)
		v, err := scope.Node(node)
		if err == nil && arg.Secret {
			hide(v)
		}
		if err == nil {
			v, err = convert(arg, v, node)
		}
		if problems = append(problems, source.At(node.Range(), err)...); err == nil && (!v.IsNull() || !declared) {
			args[name] = v
		}
	}
	if problems == nil {
		problems = checkGiven(s, args.Has, func(name string) bool { return args.Has(name) && args[name].IsKnown() })
	}
	for _, arg := range s.Module.Args {
		if !args.Has(arg.Name) && !arg.Default.IsNull() {
			args[arg.Name] = arg.Default
		}
	}
	slices.SortFunc(problems, func(a, b *source.Problem) int { return a.Where.Start.Line - b.Where.Start.Line })
	return args, problems.Err()
}
