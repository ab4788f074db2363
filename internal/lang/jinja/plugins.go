package jinja

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/lookups"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// missingPlugin is the error of a filter, a test or a lookup that we do not have, though Ansible may.
type missingPlugin struct{ kind, name, advice string }

func (m missingPlugin) Error() string {
	return strings.TrimSpace(fmt.Sprintf("there is no %s %q. %s", m.kind, m.name, m.advice))
}
func (missingPlugin) Unwrap() error { return errors.ErrUnsupported }

// Plugins finds the filters, tests and lookups that are written in Python. Each method gives nil if there is none.
type Plugins interface {
	// Own looks in the user's own folders, whose plug-ins win over ours.
	Own(kind, name string) (Plugin, error)
	// Installed looks in ansible-core and the collections, for a name that we do not have.
	Installed(kind, name string) (Plugin, error)
}

// Plugin is one of them. It passes the secret mark on by itself. named is a map, or null.
type Plugin interface {
	Call(scope Scope, args []value.Value, named value.Value) (value.Value, error)
}

// noPlugins is what a renderer has until UsePlugins.
type noPlugins struct{}

func (noPlugins) Own(_, _ string) (Plugin, error)       { return nil, nil }
func (noPlugins) Installed(_, _ string) (Plugin, error) { return nil, nil }

// UsePlugins belongs before anything is rendered.
func (r *Renderer) UsePlugins(plugins Plugins) { r.plugins = plugins }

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
	return missingPlugin{kind, name, advice}
}

// CheckPlugin returns the error that using a filter, a test or a lookup would give. isFunction tells of the shared functions.
func (r *Renderer) CheckPlugin(kind, name string, isFunction func(string) bool) error {
	_, err := r.findPlugin(kind, name, isFunction)
	return err
}

// HasSinceFound reports whether err tells of a missing plug-in that a role has brought since.
func (r *Renderer) HasSinceFound(err error) bool {
	missing, ok := errors.AsType[missingPlugin](err)
	if !ok {
		return false
	}
	plugin, _ := r.plugins.Own(missing.kind, missing.name)
	return plugin != nil
}

// findPlugin gives nil for one of ours.
func (r *Renderer) findPlugin(kind, name string, isFunction func(string) bool) (Plugin, error) {
	plugin, err := r.plugins.Own(kind, name)
	if plugin != nil || err != nil {
		return plugin, err
	}
	if mayBeOurs(name) && r.has(kind, ShortName(name), isFunction) {
		return nil, nil
	}
	return r.installed(kind, name)
}

// installed is for a name that is neither the user's own nor ours.
func (r *Renderer) installed(kind, name string) (Plugin, error) {
	plugin, err := r.plugins.Installed(kind, name)
	switch {
	case plugin != nil || err != nil:
		return plugin, err
	case mayBeOurs(name):
		return nil, r.unknownPlugin(kind, ShortName(name))
	}
	return nil, missingPlugin{kind: kind, name: name}
}

func (r *Renderer) has(kind, name string, isFunction func(string) bool) bool {
	switch kind {
	case "lookup":
		return r.lookups()[name] != nil
	case "test":
		return r.library().Tests[name] != nil || r.idle.ownTest(0, name) != nil
	}
	return r.library().Filters[name] != nil || r.idle.ownFilter(0, name) != nil || isFunction(name)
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

// mayBeOurs is true for a short name, and for one in a collection some of whose plug-ins we have.
func mayBeOurs(name string) bool {
	at := strings.LastIndexByte(name, '.')
	// These two have the names of Ansible's own filters, and print otherwise.
	isNamesake := name == "community.general.to_yaml" || name == "community.general.to_nice_yaml"
	return at < 0 || isBuiltinCollection(name[:at]) && !isNamesake
}

// applyPython runs a filter or a test in Python. It is false for one of ours.
func (r *run) applyPython(at syntax.At, kind, name string, args []value.Value, named value.Value) (value.Value, bool) {
	plugin, err := r.findPlugin(kind, name, r.isFunction)
	if err != nil {
		return r.fail(at, r.cannotRun(at, err)), true
	}
	if plugin == nil {
		return value.Null(), false
	}
	if r.err != nil {
		return python.Fail(r.err), true
	}
	// Nothing says that it gives the same each time.
	r.scope.Volatile()
	result, err := plugin.Call(r.scope, r.settled(value.List(args...)).Items(), r.settled(named))
	return r.deferred(at, result, err), true
}

func (r *run) isFunction(name string) bool {
	_, ok := r.scope.Function(name)
	return ok
}

// pythonLookup counts every use as an effect, since the plug-in may do anything.
func (r *run) pythonLookup(plugin Plugin) lookups.Lookup {
	return func(c lookups.Controller) *python.Function {
		return python.DefineLazy("*terms **options", func(a *python.Args) (value.Value, error) {
			if !c.Acts() {
				return value.Null(), value.ErrUnknown
			}
			defer c.Acted()
			return plugin.Call(r.scope, a.Rest, a.Keywords)
		})
	}
}

func isBuiltinCollection(name string) bool {
	return slices.Contains([]string{
		"ansible.builtin", "ansible.legacy", "ansible.utils", "ansible.netcommon", "community.general", "community.crypto",
	}, name)
}
