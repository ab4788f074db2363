package jinja

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/lookups"
	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

// lookup is lookup(), or query() when it wants a list.
func (r *run) lookup(at syntax.At, wantList bool, args []value.Value, named value.Value) value.Value {
	if err := python.Check(slices.Concat(args, named.Values())...); err != nil {
		return r.deferred(at, value.Null(), err)
	}
	if len(args) == 0 {
		return r.deferred(at, value.Null(), errors.New("a lookup needs a name"))
	}
	find, err := r.findLookup(at, args[0])
	if err != nil {
		return r.deferred(at, value.Null(), err)
	}
	options := named.Edit()
	options.Delete(value.String("wantlist"))
	options.Delete(value.String("errors"))
	options.Delete(value.String("allow_unsafe"))
	asked, _ := python.Truth(named.Field("wantlist"))
	wantList = wantList || asked
	name := ShortName(args[0].Text())
	if name != "vars" {
		r.scope.Volatile()
	}
	terms := r.settled(value.List(args[1:]...)).Items()
	found, inputs, err := find(controller{r.scope, r}).Trace(terms, r.settled(options.Value()))
	if err == nil {
		err = r.refuseUnsafe(found, named)
	}
	found = r.withOwnOmit(found)
	switch {
	case r.stopped(at):
		return python.Fail(r.err)
	case err == nil && wantList:
		return r.deferred(at, r.scope.Derive(found, inputs...), nil)
	case err == nil:
		return r.deferred(at, r.joined(r.scope.Derive(found, inputs...)), nil)
	case !r.ignores(named.Field("errors").AsString(), err):
		return r.deferred(at, found, callError("lookup "+name, err))
	case wantList:
		return value.List()
	}
	return value.Null()
}

// refuseUnsafe is for the option allow_unsafe, with which the older dialects would render what a lookup has found.
func (r *run) refuseUnsafe(found, named value.Value) error {
	allowed, _ := python.Truth(named.Field("allow_unsafe"))
	if !allowed || !r.dialect.IsOlder() || !found.IsWhollyKnown() {
		return nil
	}
	if text := found.JSON(); strings.Contains(text, "{{") || strings.Contains(text, "{%") {
		return errors.New("with allow_unsafe, Ansible would render what it has found, and runner never does. Use the lookup template")
	}
	return nil
}

func (r *run) findLookup(at syntax.At, name value.Value) (lookups.Lookup, error) {
	plugin, err := r.findPlugin("lookup", name.Text(), nil)
	switch {
	case plugin != nil:
		return r.pythonLookup(plugin), nil
	case err == nil:
		return r.lookups()[ShortName(name.Text())], nil
	case name.HasSecret():
		return nil, errors.New("there is no lookup " + value.Mask)
	}
	return nil, r.cannotRun(at, err)
}

// ignores reports whether a lookup's option errors covers err. It covers only the lookup's own failure.
func (r *run) ignores(option string, err error) bool {
	isOwn := !errors.Is(err, value.ErrUnknown) && !errors.As(err, new(*python.Failure)) && !r.overLimit
	return isOwn && (option == "ignore" || option == "warn")
}

// joined is what lookup() makes of the list that was found: one item is itself, and texts are joined by commas.
func (r *run) joined(found value.Value) value.Value {
	switch {
	case found.Len() == 0:
		return found
	case found.Len() == 1:
		return found.Items()[0]
	case !found.IsWhollyKnown():
		return value.Unknown()
	case slices.ContainsFunc(found.Items(), func(item value.Value) bool { return !python.IsText(item) }):
		return found
	}
	return r.scope.Derive(value.String(strings.Join(found.Texts(), ",")), found)
}

// renderTerms renders the {{ }} in strings that are written as the terms of a lookup.
func (r *run) renderTerms(function string, written []syntax.Expr, args []value.Value, f *frame) {
	if function == "lookup" || function == "query" || function == "q" {
		for i, e := range written {
			args[i] = r.renderAgain(e.Offset(), r.renderTerm(e, args[i], f))
		}
	}
}

// renderAgain is for the older dialects, where a term that is computed is rendered too. Those of with_NAME, which has no source, are not.
func (r *run) renderAgain(at syntax.At, term value.Value) value.Value {
	if r.dialect == Current || r.template.Source == "" {
		return term
	}
	term, err := r.scope.RenderAgain(r.settled(term), r.root.where)
	return r.deferred(at, term, err)
}

func (r *run) renderTerm(written syntax.Expr, v value.Value, f *frame) value.Value {
	var parts []syntax.Expr
	switch e := written.(type) {
	case *syntax.Const:
		if !r.inCondition {
			return r.embedded(e, f)
		}
	case *syntax.List:
		parts = e.Items
	case *syntax.Dict:
		parts = e.Values
	}
	if len(parts) == 0 || len(parts) != v.Len() {
		return v
	}
	return v.MapItems(func(_, item value.Value) value.Value {
		item, parts = r.renderTerm(parts[0], item, f), parts[1:]
		return item
	})
}

// controller is what a lookup may ask of the rendering.
type controller struct {
	Scope
	run *run
}

func (c controller) Acts() bool { return !c.run.guessing && c.MayAct() }

// Dirs adds the folder of the template that the lookup is in.
func (c controller) Dirs(kind string) []string {
	dirs := c.Scope.Dirs(kind)
	if root := c.run.root; root.isFile {
		dir := source.Dir(root.where.File)
		return append(slices.Clip(dirs), source.Join(dir, kind), dir)
	}
	return dirs
}

func (c controller) Get(name string) value.Value {
	v, _ := c.run.read(name)
	return v
}

func (c controller) Filter(name string) *python.Function { return c.run.library().Filters[name] }

func (c controller) IsOlder() bool { return c.run.dialect.IsOlder() }

func (c controller) Template(name, file string, options syntax.Options, variables value.Value, convert bool) (value.Value, error) {
	r := c.run
	defer c.EnterTemplate(File{name, file})()
	outer, keepsText := r.keepsText, !convert || r.dialect == OlderNative
	r.keepsText = keepsText
	result, err := r.templateLookup(file, options, variables)
	r.keepsText = outer
	if convert && r.dialect == OlderNative {
		result = r.respelt(result)
	}
	if keepsText && r.dialect.IsOlder() {
		return python.AsKeptText(result), err
	}
	return result, err
}

func (r *run) templateLookup(file string, options syntax.Options, variables value.Value) (result value.Value, err error) {
	t, err := r.load(file, options)
	if err != nil {
		return result, err
	}
	top := &frame{}
	for name, v := range variables.Entries() {
		top.set(name.Text(), v)
	}
	// The file is a text of its own, which draws each volatile variable anew.
	root, inCondition, drawn := r.root, r.inCondition, r.drawn
	r.root, r.inCondition, r.drawn = t, false, nil
	r.chain = append(r.chain, path.Base(file))
	r.nested(0, t, func() { result = r.render(t, top.child()) })
	r.chain = r.chain[:len(r.chain)-1]
	r.root, r.inCondition, r.drawn = root, inCondition, drawn
	return asData(r.caught(result))
}
