package yamlplaybook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/eval"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/catalog"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// standIn is the module of a step that the engine does itself, or that cannot run.
func standIn(name string) *module.Module {
	return &module.Module{Name: name, OpenArgs: true, OpenResults: true, Plan: func(context.Context, *module.Call) (module.Plan, error) {
		return module.Plan{}, errors.ErrUnsupported
	}}
}

// findModule gives a task its module, or says why that is unsupported.
func (l *Loader) findModule(s *playbook.Step, a action, at place) (found bool) {
	m, err := l.moduleNamed(a.name, at)
	if err == nil {
		s.Module = m
		return true
	}
	s.Module = standIn(a.name)
	s.Unsupported = append(s.Unsupported, l.missingModule(a, err))
	return false
}

// moduleKey is all that a search depends on. The lists of roots and of playbooks' folders only grow, so their lengths stand for them.
type moduleKey struct {
	name, roleDirs, collections, baseDir string
	roots, playbookDirs                  int
}

// moduleNamed searches once for the tasks of one place, since a search looks into the folders of all roles.
func (l *Loader) moduleNamed(name string, at place) (*module.Module, error) {
	key := moduleKey{
		name: name, collections: strings.Join(at.collections, " "), baseDir: at.baseDir,
		roots: len(l.roots), playbookDirs: len(l.playbookDirs),
	}
	for r := at.role; r != nil; r = r.caller {
		key.roleDirs += r.Dir + "\x00"
	}
	if m := l.found[key]; m != nil {
		return m, nil
	}
	m, err := l.Catalog.ForAnsible(name, l.search(at))
	if err == nil {
		l.found[key] = m
	}
	return m, err
}

func (l *Loader) missingModule(a action, err error) *source.Problem {
	unknown, isUnknown := errors.AsType[*catalog.UnknownError](err)
	if !isUnknown {
		return cannotRun(a.where, fmt.Sprintf("The module %s cannot run", a.name), "%s.", strings.TrimSuffix(err.Error(), "."))
	}
	var names []string
	for _, known := range l.Modules {
		names = append(names, known.Name)
	}
	near := source.Suggest(a.short(), append(names, languageActions()...))
	hint := cmp.Or(reasonAnd(unknown, near),
		"runner does not have it, and its source is in no library folder and no installed collection.")
	return cannotRun(a.where, fmt.Sprintf("Unknown module %q", a.name), "%s", hint)
}

// reasonAnd puts what is not installed first, since a suggestion may be far off then.
func reasonAnd(unknown *catalog.UnknownError, suggestion string) string {
	if unknown.Reason == "" {
		return suggestion
	}
	return strings.TrimSpace(unknown.Reason + ". " + suggestion)
}

// callModule gives a task its module and arguments.
func (l *Loader) callModule(s *playbook.Step, node *value.Node, a action, at place) {
	if !l.findModule(s, a, at) {
		return
	}
	s.CountsAsGathering = s.Module.GathersFacts && a.short() == "gather_facts"
	given := l.arguments(node, a, s.Module.FreeForm == "cmd")
	s.WeakerArgs = slices.Concat(l.defaultsOf(s.Module, a, at), given.computed)
	s.Args = map[string]*value.Node{}
	for _, layer := range given.layers {
		addArguments(s, layer)
	}
	if given.text != nil {
		addFreeForm(s, a, given.text)
	}
	for _, name := range slices.Sorted(maps.Keys(s.Args)) {
		l.checkArgument(s, name)
	}
}

// addArguments lets an alias override the argument's own name in the same map.
func addArguments(s *playbook.Step, layer *value.Node) {
	byAlias := value.Vars{}
	for i, key := range layer.KeyNames() {
		arg, _ := s.Module.Arg(key)
		if arg.Name == key {
			s.Args[key] = layer.Items[i]
		} else {
			byAlias[arg.Name] = layer.Items[i]
		}
	}
	maps.Copy(s.Args, byAlias)
}

func addFreeForm(s *playbook.Step, a action, text *value.Node) {
	switch name := s.Module.FreeForm; {
	case name == "cmd":
		s.Args[name] = text
	case name != "":
		s.Args[name] = trimmed(text)
	case eval.IsAllTemplate(text.Value.AsString()):
		s.WeakerArgs = append(s.WeakerArgs, trimmed(text))
	default:
		// As in Ansible, this fails only the task.
		s.WeakerArgs = append(s.WeakerArgs, eval.Func{At: text.Where, Do: func(*eval.Scope) (value.Value, error) {
			return value.Null(), source.Errorf(text.Where, fmt.Sprintf("Action '%s' does not support raw params", a.name),
				"Write each argument as key=value, with quotes around a value that has spaces.")
		}}.Node())
	}
}

// checkArgument finds what cannot run. Other mistakes are left to the walk, which knows whether the playbook expects them.
func (l *Loader) checkArgument(s *playbook.Step, name string) {
	node := s.Args[name]
	arg, declared := s.Module.Arg(name)
	evaluate := bareArgument(s.Module, name)
	s.Unsupported = append(s.Unsupported, l.Env.MissingPlugins(node, evaluate != nil)...)
	switch {
	case node.IsNull() && declared:
	case evaluate != nil && !s.Module.OpenResults:
		s.Args[name] = evaluate(node)
	case !declared && s.Module.SetsVariables:
		l.defineAtRuntime(name)
	case node.Form != value.LiteralForm:
	case arg.Secret:
		l.Env.Secrets.AddValue(node.Value)
	default:
		if _, err := arg.Convert(node.Value, node.Where); errors.Is(err, errors.ErrUnsupported) {
			s.Unsupported = append(s.Unsupported, source.At(node.Where, err)...)
		}
	}
}

// bareArgument returns how to evaluate an argument that is Jinja without braces. It is nil for any other.
func bareArgument(m *module.Module, name string) func(*value.Node) *value.Node {
	arg, _ := m.Arg(name)
	switch arg.Bare {
	case module.BareConditions:
		return assertions
	case module.BareVariable:
		return shownVariable
	}
	return nil
}
