package task

import (
	"errors"
	"fmt"
	"slices"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// Args evaluates the module's arguments. One that is null counts as not given.
func (t *Task) Args() (module.Args, error) {
	m := t.Step.Module
	given := arguments{Task: t, args: make(module.Args, len(m.Args))}
	for name, node := range t.Step.Args {
		v, err := given.evaluate(node)
		given.add(name, v, node.Where, err)
	}
	for _, layer := range slices.Backward(t.Step.WeakerArgs) {
		given.addWeaker(layer)
	}
	args, problems := given.args, given.problems
	if problems == nil {
		problems = m.CheckGiven(t.Step.ModuleWhere, args.Has, func(name string) bool { return args.Has(name) && args[name].IsKnown() })
	}
	for _, arg := range m.Args {
		if !args.Has(arg.Name) && !arg.Default.IsNull() {
			args[arg.Name] = arg.Default
		}
	}
	slices.SortFunc(problems, func(a, b *source.Problem) int { return a.Where.Line - b.Where.Line })
	return args, problems.Err()
}

// arguments collects a task's arguments, from the strongest to the weakest.
type arguments struct {
	*Task
	args     module.Args
	problems source.Problems
	// omitted lists the arguments that omit has taken out, for which no default counts but the module's own.
	omitted []string
	// latest is the scope that has evaluated the argument at hand.
	latest *eval.Scope
}

func (a *arguments) evaluate(node *value.Node) (value.Value, error) {
	a.latest = a.view().Apart()
	return a.latest.Node(node)
}

func (a *arguments) add(name string, v value.Value, where source.Position, err error) {
	arg, declared := a.Step.Module.Arg(name)
	if _, stronger := a.args[arg.Name]; stronger || slices.Contains(a.omitted, arg.Name) {
		return
	}
	if err == nil && v.IsOmitted() && a.Step.Dialect.Values.OmitStopsDefaults {
		a.omitted = append(a.omitted, arg.Name)
		return
	}
	if err == nil && !declared {
		arg.Name, err = a.undeclaredName(name, v, where)
	}
	if err == nil && !declared && a.Step.Module.SetsVariables {
		v, err = a.latest.AsFact(v, where)
	}
	if err == nil {
		v, err = a.convert(arg, v, where)
	}
	if err != nil {
		a.problems = append(a.problems, source.At(where, err)...)
		return
	}
	if isGiven(arg, declared, v) {
		a.args[arg.Name] = v
	}
}

// isGiven is false for a null that stands for no value.
func isGiven(arg module.Arg, declared bool, v value.Value) bool {
	return !v.IsNull() || !declared || arg.KeepsNull
}

func (a *arguments) convert(arg module.Arg, v value.Value, where source.Position) (value.Value, error) {
	if arg.Secret {
		v = a.evaluator.Env.Secrets.Mark(v)
	}
	return arg.Convert(v, where)
}

func (a *arguments) undeclaredName(name string, v value.Value, where source.Position) (string, error) {
	m := a.Step.Module
	if !m.OpenArgs {
		problem := unknownArgument(m, name, where)
		if !v.IsKnown() && a.Step.Dialect.Values.OmitStopsDefaults {
			// It may yet turn out to be omit.
			problem.Cause = value.Uncertain{Err: problem.Cause}
		}
		return "", problem
	}
	if m.SetsVariables && a.Step.Dialect.Values.Jinja {
		return a.variableName(name, where)
	}
	return name, nil
}

func (a *arguments) addWeaker(layer *value.Node) {
	all, err := a.evaluate(layer)
	if err == nil && !all.IsKnown() {
		err = value.ErrUnknown
	} else if err == nil && !all.IsMap() && !all.IsNull() {
		err = fmt.Errorf("the arguments of %s must be a map, not %s", a.Step.Module.Name, all.Describe())
	}
	a.problems = append(a.problems, source.At(layer.Where, err)...)
	for key, v := range all.Entries() {
		if name := key.KeyName(); value.TextNode(name, layer.Where).Form == value.TemplateForm {
			// It may come from a host, so it is never rendered.
			a.problems = append(a.problems, source.Errorf(layer.Where, "The name of an argument holds Jinja",
				"Only one that is written in the task may."))
		} else {
			a.add(name, v, layer.Where, nil)
		}
	}
}

// variableName renders a key of set_fact.
func (a *arguments) variableName(key string, where source.Position) (string, error) {
	name, err := a.Scope.Node(value.TextNode(key, where))
	if err != nil {
		return "", err
	}
	if !name.IsKnown() {
		return "", value.ErrUnknown
	}
	return name.Text(), value.CheckName(name)
}

// errUnknownArgument is the cause of a problem whose summary has Ansible's words, which playbooks look for.
var errUnknownArgument = errors.New("unknown argument")

func unknownArgument(m *module.Module, name string, where source.Position) *source.Problem {
	var names []string
	for _, arg := range m.Args {
		names = append(names, arg.Name)
	}
	summary := fmt.Sprintf("Unsupported parameters for (%s) module: %s", m.Name, name)
	if m.CallsArgumentsOptions {
		summary = fmt.Sprintf("Invalid options for %s: %s", m.Name, name)
	}
	return &source.Problem{Summary: summary, Detail: source.SuggestOrList(name, names), Where: where, Cause: errUnknownArgument}
}
