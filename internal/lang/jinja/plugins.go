package jinja

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// missingPlugin is the error of a filter, a test or a lookup that we do not have, though Ansible may.
type missingPlugin string

func (m missingPlugin) Error() string { return string(m) }
func (missingPlugin) Unwrap() error   { return errors.ErrUnsupported }

// AddPythonPlugin notes that the user's file defines a "filter", "test" or "lookup". One of ours with that name must not stand in for it.
func (r *Renderer) AddPythonPlugin(kind, name, file string) {
	r.python.Store(kind+" "+name, file)
	r.anyPython.Store(true)
}

func (r *Renderer) unknownPlugin(kind, name string) error {
	var advice string
	switch kind {
	case "lookup":
		advice = source.SuggestOrList(name, slices.Collect(maps.Keys(r.lookups())))
	case "test":
		advice = source.Suggest(name, slices.Collect(maps.Keys(r.library().Tests)))
	default:
		advice = source.Suggest(name, slices.Collect(maps.Keys(r.library().Filters)))
	}
	return missingPlugin(fmt.Sprintf("there is no %s %q. %s", kind, name, advice))
}

// CheckPlugin returns the error that using a filter, a test or a lookup would give. isFunction tells of the shared functions.
func (r *Renderer) CheckPlugin(kind, name string, isFunction func(string) bool) error {
	if err := r.external(kind, name); err != nil {
		return err
	}
	if !r.has(kind, ShortName(name), isFunction) {
		return r.unknownPlugin(kind, ShortName(name))
	}
	return nil
}

func (r *Renderer) has(kind, name string, isFunction func(string) bool) bool {
	switch kind {
	case "lookup":
		return r.lookups()[name] != nil
	case "test":
		return r.library().Tests[name] != nil || r.start(nil).ownTest(0, name) != nil
	}
	return r.library().Filters[name] != nil || r.start(nil).ownFilter(0, name) != nil || isFunction(name)
}

// MissingPlugins finds the filters, tests and lookups in a text, or in a bare expression, that cannot run.
func (r *Renderer) MissingPlugins(text string, bare bool, where source.Position, isFunction func(string) bool) (problems source.Problems) {
	options := syntax.Options{}
	if !bare {
		options = valueOptions()
	}
	t, err := r.parse(text, options, template{where: where})
	if err != nil {
		return nil
	}
	for _, plugin := range t.Plugins {
		problems = append(problems, source.At(where, r.CheckPlugin(plugin.Kind, plugin.Name, isFunction))...)
	}
	return problems
}

// IsExpression reports whether a text parses as a bare expression.
func (r *Renderer) IsExpression(text string) bool {
	_, err := r.parse(text, syntax.Options{}, template{})
	return err == nil
}

// cannotRun tells the scope of a missing plug-in, even in a branch whose errors do not count.
func (r *run) cannotRun(at syntax.At, err error) error {
	r.scope.CannotRun(r.place(at, err).problems())
	return err
}

// With runs a lookup for a loop, as with_NAME does. A term that could not be evaluated is a python.Failure.
func (r *Renderer) With(name string, terms []value.Value, where source.Position, scope Scope) (value.Value, error) {
	call := &syntax.Call{Of: &syntax.Name{Name: "query"}}
	run := r.start(scope)
	run.variables = map[string]value.Value{}
	for i, term := range append([]value.Value{value.String(name)}, terms...) {
		// A term goes in as a variable, since a constant would be rendered once more.
		hidden := fmt.Sprint("term ", i)
		run.variables[hidden] = term
		call.Positional = append(call.Positional, &syntax.Name{Name: hidden})
	}
	run.variables["query"] = python.Fail(&value.Undefined{Variable: "query"})
	return run.evaluate(&template{Template: &syntax.Template{Body: []syntax.Statement{&syntax.Print{Value: call}}}, where: where})
}

// ShortName is a plug-in's name without that of its collection.
func ShortName(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// external returns the error of a plug-in that is the user's own, or that of a collection whose plug-ins we have none of.
func (r *Renderer) external(kind, name string) error {
	if at := strings.LastIndexByte(name, '.'); at >= 0 && !isBuiltinCollection(name[:at]) {
		return missingPlugin(fmt.Sprintf("there is no %s %q. runner cannot run the Python plug-ins of %s.", kind, name, name[:at]))
	}
	if !r.anyPython.Load() {
		return nil
	}
	if file, ok := r.python.Load(kind + " " + strings.TrimPrefix(name, "ansible.legacy.")); ok {
		return missingPlugin(fmt.Sprintf("the %s %q is written in Python. runner cannot run %s.", kind, name, file))
	}
	return nil
}

func isBuiltinCollection(name string) bool {
	return slices.Contains([]string{
		"ansible.builtin", "ansible.legacy", "ansible.utils", "ansible.netcommon", "community.general", "community.crypto",
	}, name)
}
