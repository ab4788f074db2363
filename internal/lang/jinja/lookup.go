package jinja

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/runner/runner/internal/lang/jinja/syntax"
	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

// lookup is lookup(), or query() when it wants a list.
func (r *run) lookup(at syntax.At, wantList bool, args []value.Value, named value.Value) value.Value {
	if err := python.Check(slices.Concat(args, named.Values())...); err != nil || len(args) == 0 {
		return r.deferred(at, value.Null(), cmp.Or(err, errors.New("a lookup needs a name")))
	}
	name := args[0].Text()[strings.LastIndexByte(args[0].Text(), '.')+1:]
	find := r.lookups()[name]
	if err := r.foreign("lookup", args[0].Text()); args[0].HasSecret() && (err != nil || find == nil) {
		return r.deferred(at, value.Null(), errors.New("there is no lookup "+value.Mask))
	} else if err != nil || find == nil {
		return r.deferred(at, value.Null(), r.cannotRun(at, cmp.Or(err, r.unknownPlugin("lookup", name))))
	}
	options := named.Edit()
	options.Delete(value.String("wantlist"))
	options.Delete(value.String("errors"))
	asked, _ := python.Truth(named.Field("wantlist"))
	wantList = wantList || asked
	if name != "vars" {
		r.scope.Volatile()
	}
	terms := r.settled(value.List(args[1:]...)).Items()
	found, inputs, err := find(controller{r.scope, r}).Trace(terms, r.settled(options.Value()))
	switch mode := named.Field("errors").AsString(); {
	case err == nil:
	case mode != "ignore" && mode != "warn" || errors.Is(err, value.ErrUnknown) || errors.As(err, new(*python.Failure)) || r.overLimit:
		return r.deferred(at, found, callError("lookup "+name, err))
	case wantList:
		return value.List()
	default:
		return value.Null()
	}
	if found = r.scope.Derive(found, inputs...); wantList || found.Len() == 0 {
		return r.deferred(at, found, nil)
	} else if found.Len() == 1 {
		return r.deferred(at, found.Items()[0], nil)
	} else if !found.IsWhollyKnown() {
		return value.Unknown()
	} else if slices.ContainsFunc(found.Items(), func(item value.Value) bool { return !python.IsText(item) }) {
		return r.deferred(at, found, nil)
	}
	return r.deferred(at, r.scope.Derive(value.String(strings.Join(found.Texts(), ",")), found), nil)
}

// renderTerms renders the {{ }} in strings that are written as the terms of a lookup.
func (r *run) renderTerms(function string, written []syntax.Expr, args []value.Value, f *frame) {
	if function == "lookup" || function == "query" || function == "q" {
		for i, e := range written {
			args[i] = r.renderTerm(e, args[i], f)
		}
	}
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

func (c controller) Acts() bool { return !c.run.guessing && !c.Offline() }

func (c controller) Get(name string) value.Value { return c.run.variable(name) }

func (c controller) Filter(name string) *python.Function { return c.run.library().Filters[name] }

func (c controller) Template(file string, options syntax.Options, variables value.Value) (result value.Value, err error) {
	r := c.run
	t, err := r.load(file, options)
	if err != nil {
		return result, err
	}
	top := &frame{}
	for name, v := range variables.Entries() {
		top.set(name.Text(), v)
	}
	root, inCondition := r.root, r.inCondition
	r.root, r.inCondition, r.chain = t, false, append(r.chain, path.Base(file))
	r.nested(0, t, func() { result = r.render(t, top.child()) })
	r.root, r.inCondition, r.chain = root, inCondition, r.chain[:len(r.chain)-1]
	return asData(r.caught(result))
}
