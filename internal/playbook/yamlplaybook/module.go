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

func (l *Loader) search(at place) catalog.Search {
	search := catalog.Search{
		Library: l.Settings.Library, ModuleUtils: l.Settings.ModuleUtils, CollectionPaths: l.collectionPaths(at), Collections: at.collections,
		Interpreter: l.Settings.Interpreter,
	}
	for r := at.role; r != nil; r = r.caller {
		search.Roots = append(search.Roots, r.Dir)
	}
	for _, root := range slices.Backward(l.roots) {
		if !slices.Contains(search.Roots, root) {
			search.Roots = append(search.Roots, root)
		}
	}
	return search
}

// standIn is the module of a step that the engine does itself, or that cannot run.
func standIn(name string) *module.Module {
	return &module.Module{Name: name, OpenArgs: true, OpenResults: true, Plan: func(context.Context, *module.Call) (module.Plan, error) {
		return module.Plan{}, errors.ErrUnsupported
	}}
}

// findModule gives a task its module, or an obstacle.
func (l *Loader) findModule(s *playbook.Step, a action, at place) (found bool) {
	m, err := l.Catalog.ForAnsible(a.name, l.search(at))
	if s.Module = m; err == nil {
		return true
	}
	s.Module = standIn(a.name)
	problem := cannotRun(a.where, fmt.Sprintf("The module %s cannot run", a.name), "%s.", strings.TrimSuffix(err.Error(), "."))
	if errors.Is(err, catalog.ErrUnknown) {
		var names []string
		for _, known := range l.Modules {
			names = append(names, known.Name)
		}
		problem = cannotRun(a.where, fmt.Sprintf("Unknown module %q", a.name), "%s",
			cmp.Or(source.Suggest(a.short(), append(names, languageActions()...)),
				strings.TrimPrefix(strings.TrimPrefix(err.Error(), catalog.ErrUnknown.Error()), ". "),
				"runner does not have it, and its source is in no library folder and no installed collection."))
	}
	s.Obstacles = append(s.Obstacles, problem)
	return false
}

// callModule gives a task its module and arguments.
func (l *Loader) callModule(s *playbook.Step, node *value.Node, a action, at place) {
	if !l.findModule(s, a, at) {
		return
	}
	m := s.Module
	args := l.arguments(node, a, m.FreeForm == "cmd")
	s.Args, s.WeakerArgs = map[string]*value.Node{}, slices.Concat(l.defaultsOf(m, a, at), args.computed)
	for _, layer := range args.layers {
		// Of an argument and its alias in one map, the alias wins.
		for _, ofAlias := range []bool{false, true} {
			for i, key := range layer.Keys {
				if arg, _ := m.Arg(key.KeyName()); ofAlias == (arg.Name != key.KeyName()) {
					s.Args[arg.Name] = layer.Items[i]
				}
			}
		}
	}
	switch text := args.text; {
	case text == nil:
	case m.FreeForm == "cmd":
		s.Args["cmd"] = text
	case m.FreeForm != "":
		s.Args[m.FreeForm] = trimmed(text)
	case eval.IsAllTemplate(text.Value.AsString()):
		s.WeakerArgs = append(s.WeakerArgs, trimmed(text))
	default:
		// As in Ansible, this fails only the task.
		s.WeakerArgs = append(s.WeakerArgs, eval.Func{At: text.Where, Do: func(*eval.Scope) (value.Value, error) {
			return value.Null(), source.Errorf(text.Where, fmt.Sprintf("Action '%s' does not support raw params", a.name),
				"Write each argument as key=value, with quotes around a value that has spaces.")
		}}.Node())
	}
	for _, name := range slices.Sorted(maps.Keys(s.Args)) {
		l.checkArgument(s, name)
	}
}

func trimmed(text *value.Node) *value.Node {
	if text.Form == value.EncryptedForm || !text.Value.IsString() {
		return text
	}
	return partOf(text, strings.TrimSpace(text.Value.AsString()))
}

// checkArgument finds what cannot run. Other mistakes are left to the walk, which knows whether the playbook expects them.
func (l *Loader) checkArgument(s *playbook.Step, name string) {
	node := s.Args[name]
	arg, declared := s.Module.Arg(name)
	isAssertion, isVariable := s.Module.Name == "assert" && name == "that", s.Module.Name == "debug" && name == "var"
	s.Obstacles = append(s.Obstacles, l.Env.MissingPlugins(node, isAssertion || isVariable)...)
	switch {
	case node.IsNull() && declared:
	case isAssertion && !s.Module.OpenResults:
		s.Args[name] = assertions(node)
	case isVariable && !s.Module.OpenResults:
		s.Args[name] = shownVariable(node)
	case !declared && s.Module.SetsVariables:
		l.book.Runtime[name], l.book.Defined[name] = true, true
	case node.Form == value.LiteralForm && arg.Secret:
		l.Env.Secrets.AddValue(node.Value)
	case node.Form == value.LiteralForm:
		if _, err := arg.Convert(node.Value, node.Where); errors.Is(err, errors.ErrUnsupported) {
			s.Obstacles = append(s.Obstacles, source.At(node.Where, err)...)
		}
	}
}

// moduleDefault is one entry of module_defaults.
type moduleDefault struct {
	name string
	args *value.Node
}

func (l *Loader) moduleDefaults(node *value.Node) (defaults []moduleDefault) {
	for _, part := range oneOrMore(node) {
		if part.Form != value.MapForm {
			l.errorf(part.Where, "module_defaults must be a map", "Its keys are the names of modules, written out.")
		}
		for i, name := range part.KeyNames() {
			if strings.Contains(name, "{{") {
				l.errorf(part.Items[i].Where, "A key of module_defaults has a variable", "Write out the module's name.")
			}
			defaults = append(defaults, moduleDefault{name, part.Items[i]})
		}
	}
	return defaults
}

// defaultsOf returns the nearest defaults of each group that a module is in, and then the nearest of its own.
func (l *Loader) defaultsOf(m *module.Module, a action, at place) (layers []*value.Node) {
	var own *value.Node
	var groups []string
	for _, entry := range slices.Backward(at.moduleDefaults) {
		group, isGroup := strings.CutPrefix(entry.name, "group/")
		if isGroup && !slices.Contains(groups, group) && l.isInGroup(m, a, group, at, 0) {
			groups, layers = append(groups, group), append([]*value.Node{entry.args}, layers...)
		} else if !isGroup && own == nil {
			if named, err := l.Catalog.ForAnsible(entry.name, l.search(at)); err == nil && named.Name == m.Name {
				own = entry.args
			}
		}
	}
	if own != nil {
		layers = append(layers, own)
	}
	return layers
}
